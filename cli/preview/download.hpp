// The file that `run` would write.
#pragma once

#include <memory>

#include "files/discover/listing.hpp"
#include "preview/engine.hpp"
#include "preview/request_scope.hpp"

namespace pixweld::cli {

/// The result has no name, so nothing is left of it when the process ends. Throws an Error if the file fails
/// or is past the limits.
std::shared_ptr<const platform::File> make_download(const Pipeline& pipeline, ListedFile file,
                                                    FileOptions options, Engine& engine,
                                                    const RequestScope& errand);

}  // namespace pixweld::cli
