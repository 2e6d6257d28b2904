// Passes a file's access rights on to the new file that replaces it. Nobody gains access in the process, not
// even for a moment. Failures are FileErrors that give the cause. access.cpp has the implementation.
#pragma once

#include <filesystem>

namespace pixweld::platform {

enum class Inheritance {
    access,                 ///< The mode and the ACL, and the owner and group where that is permitted.
    access_and_attributes,  ///< Also the extended attributes, except capabilities and signatures.
};

/// Copies the rights of `model` to the open descriptor `file`. Returns false if `model` does not exist.
bool inherit_from(const std::filesystem::path& model, int file, Inheritance inheritance);

}  // namespace pixweld::platform
