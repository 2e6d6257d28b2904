// What the extension of a file's name promises.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "codecs/codec.hpp"

namespace pixweld {

enum class Extension { unknown, tiff, txt, csv, y4m, raw, png, jpeg, pnm, pfm, npy, pam };

/// In any letter case.
Extension extension_of(const std::filesystem::path& path);

/// Whether the extension names a kind of TIFF or JPEG, such as .svs or .mpo, rather than the format itself.
bool has_dialect_extension(const std::filesystem::path& path);

struct FileName {
    std::string stem;
    std::string extension;  ///< With its dot. Both parts of one such as .ome.tif.
};

FileName split_name(const std::filesystem::path& path);

/// Unset for an unknown one.
std::optional<Container> container_of(Extension extension);

}  // namespace pixweld
