// libtiff continues past a tag that it cannot read. This decides whether each of its messages means damage, a
// repair, or nothing.
#pragma once

#include "codecs/findings.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

/// Takes and checks the diagnostics about the IFD that `handle` has just read. `is_only_ifd` says that it is
/// the file's only IFD. `layout` is null if the page is not supported. Throws a FileError if libtiff would
/// have to guess at the pixels.
void check_diagnostics(Handle& handle, const Layout* layout, bool is_only_ifd, Findings& findings);

}  // namespace pixweld::tiff
