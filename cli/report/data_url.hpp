// Encodes a picture as a data URL, so that an HTML page can contain it.
#pragma once

#include <string>

#include "pixweld/image.hpp"

namespace pixweld::cli {

/// `picture` has the format rgba. It is encoded as PNG, or as JPEG (a fifth of the size) if it is opaque and
/// `allow_lossy` is set.
std::string data_url(const ConstView& picture, bool allow_lossy);

}  // namespace pixweld::cli
