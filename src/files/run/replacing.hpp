// The checks and repairs that come before an output takes the place of an older file.
#pragma once

#include <filesystem>

#include "platform/files.hpp"

namespace pixweld {

/// Tidies up after a run that was killed while it replaced `input` or `destination` and their sidecars.
/// Either path may be empty. Throws a FileError only for `destination`, as what is left can be read as it is.
void finish_interrupted_commits(const std::filesystem::path& input, const std::filesystem::path& destination);

/// Throws a FileError if the `existing` file at `destination` must stay. `output` is the user's name for it.
void check_may_replace(const std::filesystem::path& output, const std::filesystem::path& destination,
                       const platform::FileStatus& existing);

}  // namespace pixweld
