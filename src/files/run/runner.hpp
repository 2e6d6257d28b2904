// The two phases of `run_files`, listing and running, for front ends that divide a batch among processes or
// build their own listing.
#pragma once

#include "files/discover/listing.hpp"

namespace pixweld {

/// Finds the inputs and their outputs, and makes every check that precedes processing. Writes no output.
/// Throws a UsageError if the batch as a whole is invalid.
Listing list_files(const Pipeline& pipeline, const std::vector<std::filesystem::path>& inputs,
                   const std::filesystem::path& output, const FileOptions& options);

/// Processes the files of `listing`, which may be any subset of what `list_files` returned. The caller fills
/// in the report's `seconds`.
Report run_listed(const Pipeline& pipeline, Listing listing, const FileOptions& options);

}  // namespace pixweld
