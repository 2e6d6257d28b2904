// Made-up aerial photographs in the shape of the USC-SIPI set, which compress about as those do.
#pragma once

#include <vector>

#include "image_files.hpp"

namespace bench {

struct Aerial {
    int side;
    int channels;
};

/// 38 images of 34,422,628 pixels in all, smallest first.
std::vector<Aerial> aerial_set();

/// Fields and roads, different for each seed.
Raster paint(Aerial aerial, unsigned seed);

}  // namespace bench
