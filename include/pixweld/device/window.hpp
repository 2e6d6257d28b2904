// Border modes and window shapes of neighbourhood filters. A "cell" is one position of a window. Host code
// uses these functions too, so that all backends agree on which samples a window covers.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// What a filter reads beyond the image's edge. The diagrams show the left edge of a row that starts a b c.
enum class Border {
    replicate,  ///< a a a | a b c
    reflect,    ///< c b a | a b c
    mirror,     ///<   c b | a b c
    wrap,       ///< The image repeats.
    constant,   ///< A fill value.
};

/// Maps a position, however far outside the image, to the position from 0 to `size` - 1 whose sample the
/// border puts there. A constant border has no such sample, and gives the nearest position.
template <class Integer>
PIXWELD_CONSTEXPR Integer extend(Border border, Integer position, Integer size) {
    // This is not a clamp by min and max: for sm_90, CUDA 13.0 miscompiles the comparison of such a clamp
    // with `position`.
    if (position >= 0 && position < size) return position;
    if (border == Border::replicate || border == Border::constant || size == 1)
        return position < 0 ? 0 : size - 1;
    // This counts crossings of the image rather than whole periods, as twice the size could overflow.
    const Integer span = border == Border::mirror ? size - 1 : size;
    const Integer distance = position >= 0 ? position : border == Border::mirror ? -position : -1 - position;
    const Integer crossings = distance / span;
    const Integer rest = distance - crossings * span;
    const bool backward = border == Border::wrap ? position < 0 : crossings % 2 == 1;
    return backward ? size - 1 - rest : rest;
}

/// Which cells of its bounding square a window covers.
enum class Shape { square, cross, disk };

/// Whether the cell at (dx, dy) from the centre belongs to the window. Only a square may have two different
/// radii.
PIXWELD_CONSTEXPR bool has_cell(Shape shape, int radius, int dx, int dy) {
    if (shape == Shape::cross) return dx == 0 || dy == 0;
    // In integers, this is the test for a distance under radius + 1/2.
    return shape == Shape::square || dx * dx + dy * dy <= radius * radius + radius;
}

/// The vertical radius of a window in the column that is `dx` from its centre.
PIXWELD_CONSTEXPR int column_radius(Shape shape, int radius_y, int dx) {
    int radius = radius_y;
    while (!has_cell(shape, radius_y, dx, radius)) --radius;
    return radius;
}

PIXWELD_CONSTEXPR int cells_in(Shape shape, int radius_x, int radius_y) {
    int cells = 0;
    for (int dx = -radius_x; dx <= radius_x; ++dx) cells += 2 * column_radius(shape, radius_y, dx) + 1;
    return cells;
}

/// The largest window whose median a GPU finds with a sorting network for every shape and sample type.
inline constexpr int max_network_cells = 49;

/// Whether a window is summed line by line. One running sum over more than 256 products would lose too much
/// precision.
PIXWELD_CONSTEXPR bool adds_by_rows(int radius_x, int radius_y) {
    return (2 * radius_x + 1) * (2 * radius_y + 1) > 256;
}

}  // namespace pixweld::device
