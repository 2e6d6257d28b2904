// Checks of a file's access rights.
#pragma once

#include <filesystem>

namespace pixweld::platform {

/// True if the file's mode denies its owner write access, or if this process has none. Callers must check
/// this themselves, since a rename would replace such a file regardless, and root could write it. False if
/// there is no file.
bool is_write_protected(const std::filesystem::path& path);

}  // namespace pixweld::platform
