// Finding and executing the other programs of pixweld's installation.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace pixweld::platform {

/// The path that the program `name` has in the folder of the running executable, after symbolic links to that
/// executable are resolved. The program need not exist. PATH is never searched. Throws a FileError if the
/// running executable cannot be located.
std::filesystem::path sibling_program(std::string_view name);

/// Replaces this process by `program`, which keeps its standard streams and environment, and receives its
/// signals. `arguments` exclude the program's name. Returns only on failure, with the cause.
std::error_code replace_process(const std::filesystem::path& program, std::span<const std::string> arguments);

}  // namespace pixweld::platform
