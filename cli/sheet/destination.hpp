// Where the page of `--report` may go.
#pragma once

#include "files/discover/listing.hpp"

namespace pixweld::cli {

/// `path` with its links resolved. Throws a UsageError, so that a batch is not run for a page that cannot be
/// written, and no page replaces anybody's data.
std::filesystem::path checked_destination(const std::filesystem::path& path, const Pipeline& pipeline,
                                          const std::vector<std::string>& inputs, const Listing& listing);

}  // namespace pixweld::cli
