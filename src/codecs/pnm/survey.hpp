// Finding the images of a file, and that all of each is there.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/pnm/header.hpp"

namespace pixweld::pnm {

struct Raster {
    Header header;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

struct Survey {
    Contents contents;
    std::vector<Raster> rasters;  ///< One for each page.
};

/// Throws a FileError.
Survey survey(const platform::File& file);

}  // namespace pixweld::pnm
