// Wraps an image's Reader so that it presents the image together with what its sidecars add, such as nodata
// or a mask.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// Throws a FileError with a short cause unless `file` is a .msk that GDAL would use for `page`.
void check_mask_sidecar(const std::shared_ptr<const platform::File>& file, const Page& page,
                        Findings& findings);

/// A reader with the pixels of `image` but with `contents` in place of its own. `mask`, if set, is the first
/// page's mask, and must have passed `check_mask_sidecar`.
std::unique_ptr<Reader> with_sidecars(std::unique_ptr<Reader> image, Contents contents,
                                      std::shared_ptr<const platform::File> mask);

/// Wraps `image` in the same way as `first`, if that is wrapped. Both must read the same file.
std::unique_ptr<Reader> with_same_sidecars(const Reader& first, std::unique_ptr<Reader> image);

}  // namespace pixweld
