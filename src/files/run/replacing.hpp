// The checks and the crash recovery that must run before an output replaces an existing file.
#pragma once

#include <filesystem>

#include "platform/files.hpp"

namespace pixweld {

/// Recovers from a run that was killed while it was replacing `input` or `destination` and their sidecars.
/// Either path may be empty. Only a failure for `destination` throws a FileError, because an input is
/// readable even without recovery.
void finish_interrupted_commits(const std::filesystem::path& input, const std::filesystem::path& destination);

/// Throws a FileError if the `existing` file at `destination` must not be replaced. `output` is the path as
/// the user gave it, for the message.
void check_may_replace(const std::filesystem::path& output, const std::filesystem::path& destination,
                       const platform::FileStatus& existing);

}  // namespace pixweld
