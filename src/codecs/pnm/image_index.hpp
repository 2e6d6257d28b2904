// Locates the images of a PNM file when it is opened, and checks that each is complete.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/pnm/header.hpp"

namespace pixweld::pnm {

/// One image: its header, and the range of the file that holds its samples.
struct Raster {
    Header header;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

struct ImageIndex {
    Contents contents;
    std::vector<Raster> rasters;  ///< One for each page.
};

/// Throws a FileError if an image is damaged or truncated.
ImageIndex scan_images(const platform::File& file);

}  // namespace pixweld::pnm
