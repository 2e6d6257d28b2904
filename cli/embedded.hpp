// Files that are compiled into the program, such as those of the preview's page. cmake/embed_files.cmake
// generates the definition.
#pragma once

#include <string_view>

namespace pixweld::cli {

/// The contents of the file with this base name, valid until the process ends. Empty if there is no such
/// file.
std::string_view embedded_file(std::string_view name);

}  // namespace pixweld::cli
