// Maps the extensions of file names to formats. Only the name is examined, never the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "codecs/codec.hpp"

namespace pixweld {

enum class Extension { unknown, tiff, txt, csv, y4m, raw, png, jpeg, pnm, pfm, npy, pam };

/// Ignores letter case.
Extension extension_of(const std::filesystem::path& path);

/// Whether the extension names a variant of TIFF or JPEG, such as .svs or .mpo, rather than the format
/// itself.
bool has_variant_extension(const std::filesystem::path& path);

struct FileName {
    std::string stem;
    std::string extension;  ///< With its dot. A double extension such as .ome.tif counts as one.
};

FileName split_name(const std::filesystem::path& path);

/// Unset for Extension::unknown.
std::optional<Container> container_of(Extension extension);

}  // namespace pixweld
