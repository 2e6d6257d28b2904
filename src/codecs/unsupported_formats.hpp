// Recognises common formats that pixweld does not support, so that messages can name them.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace pixweld {

/// Throws a FileError that names the format if `start`, the first bytes of a file, has the signature of one.
/// Some signatures are plain letters, so call this only for a file that is not a text matrix.
void reject_unsupported_format(std::string_view start);

struct UnsupportedFormat {
    enum class Kind {
        image,
        camera_raw,
        other,  ///< Video, or a document or a store of arrays, which may hold no image at all.
    };

    std::string_view name;
    Kind kind;
};

/// The unsupported format that the extension of `path` denotes, in any letter case.
std::optional<UnsupportedFormat> unsupported_format_of(const std::filesystem::path& path);

bool is_camera_raw_name(const std::filesystem::path& path);

}  // namespace pixweld
