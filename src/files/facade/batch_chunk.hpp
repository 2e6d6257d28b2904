// Runs a chunk of a batch that another process has listed, as a worker of a cluster does.
#pragma once

#include "files/discover/listing.hpp"

namespace pixweld {

/// Like `run_listed`, but safe to repeat after a worker died while running the same files: it first finishes
/// any replacement of an output that the dead worker left half done.
Report run_batch_chunk(const Pipeline& pipeline, Listing chunk, const FileOptions& options);

}  // namespace pixweld
