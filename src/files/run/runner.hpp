// The two halves of `run_files`, for those who share a batch among processes or bring their own files.
#pragma once

#include "files/discover/listing.hpp"

namespace pixweld {

/// Makes all the checks that come before any work, and writes nothing.
Listing list_files(const Pipeline& pipeline, const std::vector<std::filesystem::path>& inputs,
                   const std::filesystem::path& output, const FileOptions& options);

/// Any part of a listing will do. The report's `seconds` are left to the caller.
Report run_listed(const Pipeline& pipeline, Listing listing, const FileOptions& options);

}  // namespace pixweld
