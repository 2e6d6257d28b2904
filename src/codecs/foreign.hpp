// Formats that are not supported, but common enough to be refused by their name.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace pixweld {

/// Throws a FileError if a file that starts this way is one. Some signatures are mere letters, so this is
/// only for a file that is no text matrix.
void refuse_if_foreign(std::string_view start);

struct ForeignFormat {
    enum class Kind {
        image,
        camera_raw,
        other,  ///< Video, or a document or a store of arrays, which may hold no image at all.
    };

    std::string_view name;
    Kind kind;
};

/// The format that the extension of `path` promises, in any letter case.
std::optional<ForeignFormat> foreign_format_named(const std::filesystem::path& path);

bool is_camera_raw_name(const std::filesystem::path& path);

}  // namespace pixweld
