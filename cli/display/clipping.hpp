// How many pixels have a colour sample at a limit of its type. Floats have no limits, and it is no loss for
// CMYK to have no black.
#pragma once

#include <cstdint>

#include "pixweld/image.hpp"

namespace pixweld::cli {

struct Clipping {
    std::int64_t pixels = 0;  ///< Those that are neither transparent nor all nodata; 0 for floats.
    std::int64_t low = 0;
    std::int64_t high = 0;
    std::int64_t either = 0;

    Clipping& operator+=(const Clipping& other);

    double share(std::int64_t count) const {
        return pixels == 0 ? 0 : static_cast<double>(count) / static_cast<double>(pixels);
    }
};

/// Of a plain image.
Clipping count_clipped(const ConstView& image, int threads);

}  // namespace pixweld::cli
