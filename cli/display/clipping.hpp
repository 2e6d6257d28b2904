// Counts clipped pixels: those with a colour sample at the lowest or highest value of its integer type.
// Floats never count as clipped, and neither does the absence of black ink in CMYK.
#pragma once

#include <cstdint>

#include "pixweld/image.hpp"

namespace pixweld::cli {

struct ClippingCounts {
    std::int64_t pixels = 0;  ///< Excludes transparent and all-nodata pixels. 0 for floats.
    std::int64_t low = 0;     ///< Pixels with a sample at the lowest value.
    std::int64_t high = 0;
    std::int64_t either = 0;  ///< Pixels that count as low, as high or as both.

    ClippingCounts& operator+=(const ClippingCounts& other);

    double fraction(std::int64_t count) const {
        return pixels == 0 ? 0 : static_cast<double>(count) / static_cast<double>(pixels);
    }
};

/// `image` must have a plain format (see plain_images.hpp).
ClippingCounts count_clipped(const ConstView& image, int threads);

}  // namespace pixweld::cli
