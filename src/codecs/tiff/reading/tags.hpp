// Reads the metadata of a TIFF's IFD into a Page. It does not use libtiff, which would round rationals and
// skip EXIF.
#pragma once

#include <string_view>

#include "codecs/page.hpp"
#include "codecs/tiff/coding.hpp"
#include "codecs/tiff/reading/entries.hpp"

namespace pixweld::tiff {

/// Fills in the tags, the EXIF and the nodata value of `page`, whose format must already be set.
void read_tags(IfdEntries& entries, const Coding& coding, Page& page, Findings& findings);

bool is_georeferenced(const Page& page);

/// The page's ImageDescription, or empty. If there are two, the one that describes the layout.
std::string_view description_of(const Page& page);

}  // namespace pixweld::tiff
