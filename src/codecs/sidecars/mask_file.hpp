// Writes GDAL's .msk sidecar: a TIFF that holds the mask of an image whose own format has none.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// Whether GDAL looks for a .msk file beside an image of this format.
inline bool holds_mask_file(Container container) {
    return container == Container::png || container == Container::jpeg || container == Container::pnm;
}

/// Wraps `image` in a writer that passes it the pixels of `page`, and writes the page's mask into `sidecar`.
std::unique_ptr<Writer> with_mask_file(std::unique_ptr<Writer> image, const Page& page, Output& sidecar);

}  // namespace pixweld
