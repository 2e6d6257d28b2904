// A reader that shows an image together with what its sidecars add.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// Throws a FileError that gives the cause in a few words, unless `file` is a .msk that GDAL uses for `page`.
void check_mask_sidecar(const std::shared_ptr<const platform::File>& file, const Page& page,
                        Findings& findings);

/// Has the pixels of `image`, but `contents` in place of its own. If there is a `mask`, which has passed the
/// check above, it is that of the first page.
std::unique_ptr<Reader> amend_reader(std::unique_ptr<Reader> image, Contents contents,
                                     std::shared_ptr<const platform::File> mask);

/// Amends `image` as `first` was, if it was. Both read the same file.
std::unique_ptr<Reader> amend_like(const Reader& first, std::unique_ptr<Reader> image);

}  // namespace pixweld
