// One pass over all directories of a file, so that what is wrong with any is known before any work.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "codecs/codec.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

struct StoredPage {
    std::shared_ptr<const Layout> layout;
    std::uint64_t shift = 0;  ///< How far its blocks are behind those that its directory lists.
};

struct Survey {
    Contents contents;
    std::vector<StoredPage> pages;
};

/// Leaves `handle` on the last directory.
Survey survey(Handle& handle, std::uint64_t file_size);

}  // namespace pixweld::tiff
