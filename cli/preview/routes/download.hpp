// The page's "Download result": produces the same file that `pixweld run` would write.
#pragma once

#include <memory>

#include "files/discover/listing.hpp"
#include "preview/device_runner.hpp"
#include "preview/request_scope.hpp"

namespace pixweld::cli {

/// Returns an unnamed temporary file, so nothing is left behind when the process ends. Throws an Error if
/// processing fails or would exceed the preview's limits.
std::shared_ptr<const platform::File> make_download(const Pipeline& pipeline, ListedFile file,
                                                    FileOptions options, DeviceRunner& runner,
                                                    const RequestScope& scope);

}  // namespace pixweld::cli
