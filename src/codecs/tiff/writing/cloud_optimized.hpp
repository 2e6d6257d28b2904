// The layout of a Cloud-Optimised GeoTIFF, which lets a client fetch any part with a few requests.
//
// All directories come first, and then the tiles from the smallest overview up to the full image, each
// followed by its mask's. The sizes of compressed tiles are known only at the end, so the tiles wait in
// scratch files.
#pragma once

#include "codecs/tiff/writing/block_writer.hpp"

namespace pixweld::tiff {

/// `places` are those of the settled `page` in `page_blocks`, and then of its companions in
/// `companion_blocks`.
void write_cloud_optimized(const Page& page, const std::vector<BlockPlaces>& places,
                           const platform::File& page_blocks, const platform::File* companion_blocks,
                           platform::NewFile& file);

}  // namespace pixweld::tiff
