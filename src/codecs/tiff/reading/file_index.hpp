// Builds the index of a TIFF in one pass over all its IFDs when it is opened, so that a fault in any of them
// is known before any pixels are processed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "codecs/codec.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

/// The location and layout of the samples of a page or a mask.
struct StoredImage {
    std::shared_ptr<const Layout> layout;
    std::uint64_t directory = 0;  ///< The offset of its IFD.
    std::uint64_t shift = 0;      ///< Added to the IFD's block offsets, for the later images of a stack.
};

struct FileIndex {
    Contents contents;
    std::vector<StoredImage> pages;
    std::map<std::size_t, StoredImage> masks;  ///< Keyed by page number.
};

/// `handle` must be newly opened, and is left at an arbitrary IFD. Throws a FileError if the file is damaged.
FileIndex scan_ifds(Handle& handle);

}  // namespace pixweld::tiff
