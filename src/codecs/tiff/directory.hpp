// What the directory that a handle stands on says about its image.
#pragma once

#include "codecs/page.hpp"
#include "codecs/tiff/blocks.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

struct Directory {
    Page page;      ///< Without its tags.
    FileInfo info;  ///< If `unsupported` is set, `page` means nothing.
};

/// Throws a FileError if the directory contradicts itself.
Directory read_directory(const Handle& handle);

Grid grid_of(const Handle& handle, const Page& page);

/// Throws a FileError unless every block lies in the file and is large enough for its pixels. This comes
/// before any allocation, so a header cannot make us reserve what the file does not hold.
void check_blocks(const Handle& handle, const Page& page, std::uint64_t file_size);

}  // namespace pixweld::tiff
