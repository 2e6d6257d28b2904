// What the extension of a file's name promises.
#pragma once

#include <filesystem>
#include <optional>

#include "codecs/codec.hpp"

namespace pixweld {

enum class Extension { unknown, tiff, txt, csv, y4m, raw, png, jpeg, pnm, pfm, npy, pam };

/// In any letter case.
Extension extension_of(const std::filesystem::path& path);

/// Unset for an unknown one.
std::optional<Container> container_of(Extension extension);

}  // namespace pixweld
