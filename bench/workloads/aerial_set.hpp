// Synthetic aerial photographs with the sizes of the USC-SIPI set, which compress about as well as the real
// ones.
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

/// Draws fields and roads. Each seed gives a different image.
Raster draw_aerial(Aerial aerial, unsigned seed);

}  // namespace bench
