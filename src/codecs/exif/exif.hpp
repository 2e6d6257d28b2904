// EXIF and GPS, as a block in a JPEG or a PNG: a TIFF header and directories, with no image.
#pragma once

#include <span>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld::exif {

/// Sets the orientation and the EXIF of `page`, and the tags of the block's first directory, in place of any
/// with the same numbers. The thumbnail is left behind. Damage here does not spoil the picture, so it only
/// adds to `findings`.
void read_block(std::span<const std::byte> block, Page& page, Findings& findings);

/// Takes the EXIF out of `page`, and the tags that a block can hold. What does not fit in `most_bytes` is
/// named in `findings`. Empty if there is nothing to say.
std::vector<std::byte> take_block(Page& page, std::size_t most_bytes, Findings& findings);

}  // namespace pixweld::exif
