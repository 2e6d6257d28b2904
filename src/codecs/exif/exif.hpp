// EXIF and GPS, as a block in a JPEG or a PNG: a TIFF header and directories, with no image.
#pragma once

#include <span>

#include "codecs/page.hpp"

namespace pixweld::exif {

/// Sets the orientation and the EXIF of `page`, and the tags of the block's first directory, in place of any
/// with the same numbers. Damage here does not spoil the picture, so it only adds to `warnings`.
void read_block(std::span<const std::byte> block, Page& page, std::vector<std::string>& warnings);

/// Takes the EXIF out of `page`, and the tags that a block can hold. What does not fit in `most_bytes` is
/// named in `warnings`. Empty if there is nothing to say.
std::vector<std::byte> take_block(Page& page, std::size_t most_bytes, std::vector<std::string>& warnings);

}  // namespace pixweld::exif
