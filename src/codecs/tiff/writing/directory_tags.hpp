// Builds the tags of an output IFD: the page's metadata, and the tags that describe how it is stored.
#pragma once

#include "codecs/tiff/writing/block_writer.hpp"

namespace pixweld::tiff {

/// All tags except the offsets of the EXIF IFDs, which IfdWriter adds. `page` must be finalised.
std::vector<Tag> directory_tags(const Page& page, const BlockLocations& locations, bool is_bigtiff);

/// A tag that lists offsets or byte counts, as LONG in TIFF and as LONG8 in BigTIFF.
Tag locations_tag(std::uint32_t number, const std::vector<std::uint64_t>& values, bool is_bigtiff);

}  // namespace pixweld::tiff
