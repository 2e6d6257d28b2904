// The tags of a directory that is being written.
#pragma once

#include "codecs/tiff/writing/block_writer.hpp"

namespace pixweld::tiff {

/// All but EXIF's directories. `page` is settled, and `wide` is for BigTIFF.
std::vector<Tag> directory_tags(const Page& page, const BlockPlaces& places, bool wide);

/// A tag of offsets or sizes, in the integers of TIFF or of BigTIFF.
Tag places_tag(std::uint32_t number, const std::vector<std::uint64_t>& values, bool wide);

}  // namespace pixweld::tiff
