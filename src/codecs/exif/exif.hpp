// Reads and writes the EXIF block of a JPEG (APP1) or a PNG (eXIf): a TIFF header and IFDs, with no image.
#pragma once

#include <span>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld::exif {

/// Sets the orientation and the EXIF of `page`, and the tags of the block's IFD0, which replace any with the
/// same numbers. The thumbnail is dropped. Damage here does not spoil the image, so it is reported to
/// `findings` rather than thrown.
void read_block(std::span<const std::byte> block, Page& page, Findings& findings);

/// Takes out of `page` its EXIF and the tags that belong in a block, and returns the block. Tags that do not
/// fit in `max_bytes` are reported to `findings`. Empty if no block is needed.
std::vector<std::byte> take_block(Page& page, std::size_t max_bytes, Findings& findings);

}  // namespace pixweld::exif
