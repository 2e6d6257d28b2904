// Which container an output gets, from the options and from its name.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// Unset for that of the input. `file` is the output, if it is no folder. Throws a UsageError if the options
/// contradict each other or its extension.
std::optional<Container> chosen_container(const FileOptions& options, const std::filesystem::path& file = {});

/// The name that the result of `input` gets in a folder.
std::string name_in_folder(const std::filesystem::path& input, const FileOptions& options);

}  // namespace pixweld
