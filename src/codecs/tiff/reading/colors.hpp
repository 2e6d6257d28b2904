// The colour model of the directory that a handle stands on.
#pragma once

#include <string>
#include <vector>

#include "codecs/page.hpp"
#include "codecs/tiff/coding.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

/// Given the stored samples in `coding` and `page`, makes both say what the reader gives. Returns why the
/// page is not supported, if so. Throws a FileError if the directory contradicts itself.
std::string read_colors(const Handle& handle, Coding& coding, Page& page, Findings& findings);

}  // namespace pixweld::tiff
