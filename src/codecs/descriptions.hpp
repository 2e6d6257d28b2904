// The descriptions that tell their readers how to take a file's pages.
#pragma once

#include "core/text.hpp"

namespace pixweld {

inline bool is_imagej(std::string_view description) { return description.starts_with("ImageJ="); }

inline bool is_ome(std::string_view description) {
    return mentions(description, "<OME") || mentions(description, ":OME");
}

inline bool is_tifffile(std::string_view description) {
    return description.starts_with("shape=") ||
           (description.starts_with('{') && mentions(description, "\"shape\":"));
}

}  // namespace pixweld
