// What the directory that a handle stands on says about its image.
#pragma once

#include "codecs/page.hpp"
#include "codecs/tiff/handle.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

struct Directory {
    Page page;      ///< Without its tags.
    FileInfo info;  ///< If `unsupported` is set, `page` and `layout` mean nothing.
    Layout layout;
};

/// Throws a FileError if the directory contradicts itself.
Directory read_directory(const Handle& handle, Entries& entries, Findings& findings);

}  // namespace pixweld::tiff
