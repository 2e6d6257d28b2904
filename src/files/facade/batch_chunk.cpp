#include "files/facade/batch_chunk.hpp"

#include <utility>

#include "files/run/replacing.hpp"
#include "files/run/runner.hpp"

namespace pixweld {

Report run_batch_chunk(const Pipeline& pipeline, Listing chunk, const FileOptions& options) {
    for (const ListedFile& file : chunk.files) finish_interrupted_commits({}, file.destination);
    return run_listed(pipeline, std::move(chunk), options);
}

}  // namespace pixweld
