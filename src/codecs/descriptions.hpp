// Recognises the ImageDescription texts that define how a TIFF's pages are arranged: those of ImageJ,
// OME-TIFF and tifffile. The functions check only a signature, and do not validate the rest.
#pragma once

#include <algorithm>

#include "core/text.hpp"

namespace pixweld {

/// Whether the description starts with the line of ImageJ or SCIFIO, with or without a version.
inline bool is_imagej(std::string_view description) {
    description.remove_prefix(std::min(description.find_first_not_of(" \t\r\n"), description.size()));
    if (!description.starts_with("ImageJ") && !description.starts_with("SCIFIO")) return false;
    const std::size_t next = description.find_first_not_of(" \r", std::string_view("ImageJ").size());
    return next != std::string_view::npos && (description[next] == '=' || description[next] == '\n');
}

/// Whether the description is XML with an OME element, in any namespace. Prose that quotes such XML is not.
inline bool is_ome(std::string_view description) {
    constexpr std::string_view blanks_and_byte_order_mark = " \t\r\n\xef\xbb\xbf";
    description.remove_prefix(
        std::min(description.find_first_not_of(blanks_and_byte_order_mark), description.size()));
    return description.starts_with('<') &&
           (has_substring(description, "<OME") || has_substring(description, ":OME "));
}

/// Whether the description records an array's shape, in tifffile's old form or as its JSON.
inline bool is_tifffile(std::string_view description) {
    return description.starts_with("shape=") ||
           (description.starts_with('{') && has_substring(description, "\"shape\":"));
}

}  // namespace pixweld
