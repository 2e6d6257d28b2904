// Who may use a file, and how a new file inherits that from the one that it replaces. Nobody gains access on
// the way, not even for a moment. Failures are FileErrors that give the cause.
#pragma once

#include <filesystem>

namespace pixweld::platform {

/// Whether the file's mode says that its owner may not write it, or this process may not. A rename could
/// replace such a file all the same, and root could write it. False if there is no file.
bool is_write_protected(const std::filesystem::path& path);

enum class Inheritance {
    access,                 ///< Owner and group where that is allowed, mode and ACL.
    access_and_attributes,  ///< All extended attributes too, except for those that vouch for the content.
};

/// Gives the open `file` what `model` has. Returns false if there is no `model`.
bool inherit_from(const std::filesystem::path& model, int file, Inheritance inheritance);

}  // namespace pixweld::platform
