// Interprets the PhotometricInterpretation of a handle's current IFD, with its palette, inks, YCbCr or Lab.
#pragma once

#include <string>
#include <vector>

#include "codecs/page.hpp"
#include "codecs/tiff/coding.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

/// On entry, `coding` and `page` describe the stored samples. Updates both to describe the pixels that the
/// reader delivers. Returns why the page is not supported, or an empty string. Throws a FileError if the IFD
/// contradicts itself.
std::string read_colors(const Handle& handle, Coding& coding, Page& page, Findings& findings);

}  // namespace pixweld::tiff
