// The metadata of a TIFF's directory. It is read past libtiff, which would round rationals and skip EXIF.
#pragma once

#include <string_view>

#include "codecs/page.hpp"
#include "codecs/tiff/coding.hpp"
#include "codecs/tiff/reading/entries.hpp"

namespace pixweld::tiff {

/// Fills in the tags, the EXIF and the nodata value of `page`, whose format must be settled.
void read_tags(Entries& entries, const Coding& coding, Page& page, Findings& findings);

bool is_georeferenced(const Page& page);

/// Empty if the page has none. Of two, the one that states the layout.
std::string_view description_of(const Page& page);

}  // namespace pixweld::tiff
