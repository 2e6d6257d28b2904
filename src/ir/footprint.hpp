// The footprint of consecutive stencils: how far around a pixel of their result they read their input.
//
// Backends run such stencils as one unit and load the whole footprint at once. So the footprint, and not each
// stencil's own radius, decides which input a band needs.
#pragma once

#include <array>
#include <cstdint>

#include "core/interval.hpp"

namespace pixweld {

/// The rows that a band of the result needs, or likewise the columns that a strip needs.
///
/// Put one after the other in this order, the parts form a smaller image whose result contains the band. If
/// they leave out the middle of the input, the seam is too far from the band to affect it.
struct BandInput {
    std::array<Interval, 2> parts;  ///< The second is empty unless the border wraps around to the far edge.
    std::int64_t first_row;         ///< Where the band starts in that smaller image.

    std::int64_t height() const { return parts[0].size() + parts[1].size(); }
};

struct Footprint {
    std::int64_t columns = 0;    ///< The sum of the horizontal radii.
    std::int64_t rows = 0;       ///< The sum of the vertical radii.
    bool wraps_rows = false;     ///< Whether a stencil reads the bottom of the image above its top.
    bool wraps_columns = false;  ///< Whether a stencil reads the right of the image beyond its left.

    /// The input rows for the rows `band` of an image that has this `height`.
    BandInput rows_for(Interval band, std::int64_t height) const;

    /// The input columns for the columns `strip` of an image that has this `width`.
    BandInput columns_for(Interval strip, std::int64_t width) const;
};

}  // namespace pixweld
