// Checks of a file's access rights.
#pragma once

#include <filesystem>

namespace pixweld::platform {

/// True if the file's mode denies its owner write access, or if this process has none. Callers must check
/// this themselves, since a rename would replace such a file regardless, and root could write it. False if
/// there is no file.
bool is_write_protected(const std::filesystem::path& path);

enum class Inheritance {
    access,                 ///< Owner and group where that is allowed, mode and ACL.
    access_and_attributes,  ///< All extended attributes too, except for those that vouch for the content.
};

/// Gives the open `file` what `model` has. Returns false if there is no `model`.
bool inherit_from(const std::filesystem::path& model, int file, Inheritance inheritance);

}  // namespace pixweld::platform
