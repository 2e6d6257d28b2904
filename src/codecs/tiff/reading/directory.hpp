// Reads the size, format and storage of the image in a handle's current IFD. Its metadata is read by
// tags.hpp.
#pragma once

#include "codecs/page.hpp"
#include "codecs/tiff/handle.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

struct ImageDirectory {
    Page page;      ///< Its tags are not filled in.
    FileInfo info;  ///< If `unsupported` is set, `page` and `layout` mean nothing.
    Layout layout;
};

/// Throws a FileError if the IFD contradicts itself.
ImageDirectory read_directory(const Handle& handle, IfdEntries& entries, Findings& findings);

}  // namespace pixweld::tiff
