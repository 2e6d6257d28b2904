// The metadata of a TIFF's directory. It is read past libtiff, which would round rationals and skip EXIF.
#pragma once

#include <string>
#include <vector>

#include "codecs/page.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

/// Fills in the tags, the EXIF and the nodata value of `page`, whose format must be settled. Returns the
/// names of the tags that are not kept.
std::vector<std::string> read_tags(const Handle& handle, Page& page);

bool is_georeferenced(const Page& page);

/// Empty if the page has none. Of two, the one that states the layout.
std::string_view description_of(const Page& page);

}  // namespace pixweld::tiff
