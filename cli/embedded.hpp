// Files that travel inside the program: see cmake/embed_files.cmake.
#pragma once

#include <string_view>

namespace pixweld::cli {

/// By its name without a folder. Empty if this build has no such file.
std::string_view embedded_file(std::string_view name);

}  // namespace pixweld::cli
