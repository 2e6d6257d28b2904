// A picture as text that a page can hold.
#pragma once

#include <string>

#include "pixweld/image.hpp"

namespace pixweld::cli {

/// A data URL of an rgba picture: JPEG, at a fifth of the size, if it is opaque and `may_lose`; else PNG.
std::string data_url(const ConstView& picture, bool may_lose);

}  // namespace pixweld::cli
