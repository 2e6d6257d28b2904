// Chooses an output's container (file format) and file name, from the options and from extensions. It opens
// no file.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// The container that the options or the extension of `file` select. Unset means the same as the input's.
/// `file` is the output path, or empty if the output is a folder. Throws a UsageError if the options
/// contradict each other or the extension.
std::optional<Container> chosen_container(const FileOptions& options, const std::filesystem::path& file = {});

/// The file name that the result of `input` gets in an output folder.
std::string name_in_folder(const std::filesystem::path& input, const FileOptions& options);

}  // namespace pixweld
