// libtiff goes on past a tag that it cannot read. This decides whether that was damage, a repair, or
// harmless.
#pragma once

#include "codecs/findings.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

/// Takes the complaints about the directory that `handle` has just read, which is the file's `only` one or
/// not. `layout` is null if the page is not supported. Throws a FileError if libtiff would have to guess at
/// the picture.
void judge_complaints(Handle& handle, const Layout* layout, bool only, Findings& findings);

}  // namespace pixweld::tiff
