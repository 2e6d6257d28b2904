// One pass over all directories of a file, so that what is wrong with any is known before any work.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "codecs/codec.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

/// Where the samples of a page or of a mask are.
struct StoredImage {
    std::shared_ptr<const Layout> layout;
    std::uint64_t directory = 0;  ///< Its offset.
    std::uint64_t shift = 0;      ///< How far its blocks are behind those that its directory lists.
};

struct Survey {
    Contents contents;
    std::vector<StoredImage> pages;
    std::map<std::size_t, StoredImage> masks;  ///< By the number of their page.
};

/// `handle` must be newly opened, and is left on any directory.
Survey survey(Handle& handle);

}  // namespace pixweld::tiff
