// Writing GDAL's .msk file, which holds the mask of an image whose own format has none.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// Whether GDAL looks for a .msk file beside an image of this format.
inline bool holds_mask_file(Container container) {
    return container == Container::png || container == Container::jpeg || container == Container::pnm;
}

/// Passes the pixels of `page` on to `image`, and writes its mask into `sidecar`.
std::unique_ptr<Writer> with_mask_file(std::unique_ptr<Writer> image, const Page& page, Output& sidecar);

}  // namespace pixweld
