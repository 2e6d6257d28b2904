// Assembles a Cloud-Optimised GeoTIFF (COG), whose layout lets a client fetch any part with a few requests.
//
// All IFDs come first, and then the tiles from the smallest overview up to the full image, each followed by
// its mask's tile. The sizes of compressed tiles are known only at the end, so the tiles are first written to
// scratch files.
#pragma once

#include "codecs/tiff/writing/block_writer.hpp"

namespace pixweld::tiff {

/// Writes the whole `file`. `locations` has the blocks of the finalised `page` in `page_blocks`, and then
/// those of its auxiliary images in `auxiliary_blocks`.
void write_cloud_optimized(const Page& page, const std::vector<BlockLocations>& locations,
                           const platform::File& page_blocks, const platform::File* auxiliary_blocks,
                           platform::NewFile& file);

}  // namespace pixweld::tiff
