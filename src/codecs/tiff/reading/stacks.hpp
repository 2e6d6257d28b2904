// Detects stacks that have a single IFD, as ImageJ, tifffile and MetaMorph write them: the other images
// follow the first one in the file.
#pragma once

#include <cstdint>

#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

struct ImageStack {
    std::uint64_t images = 1;
    std::uint64_t stride = 0;  ///< The bytes from one image to the next.
};

/// The images that share the handle's current IFD. `is_only_ifd` says that it is the file's only IFD. Throws
/// a FileError if some images are cut off, or cannot be located.
ImageStack read_stack(const Handle& handle, const IfdEntries& entries, const Layout& layout, bool is_only_ifd,
                      const Page& page);

}  // namespace pixweld::tiff
