// ImageJ, tifffile and MetaMorph can give a stack one directory, whose image the others follow in the file.
#pragma once

#include <cstdint>

#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

struct Stack {
    std::uint64_t images = 1;
    std::uint64_t step = 0;  ///< From one image to the next, in bytes.
};

/// The images that share the directory on which `handle` stands, which is the file's `only` one or not.
/// Throws a FileError if some are cut off, or cannot be found.
Stack read_stack(const Handle& handle, const Entries& entries, const Layout& layout, bool only,
                 const Page& page);

}  // namespace pixweld::tiff
