// What lies beyond an image's edge, and which cells of a window count. Shared with the host.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

enum class Border {
    replicate,  ///< a a a | a b c
    reflect,    ///< c b a | a b c
    mirror,     ///<   c b | a b c
    wrap,
    constant,
};

/// The position from 0 to `size` - 1 whose sample stands at `position`, however far outside that lies.
/// A constant border has no such sample, and gives the nearest.
template <class Integer>
PIXWELD_CONSTEXPR Integer extend(Border border, Integer position, Integer size) {
    // Not a minimum and a maximum: for sm_90, CUDA 13.0 miscompiles a comparison of those with `position`.
    if (position >= 0 && position < size) return position;
    if (border == Border::replicate || border == Border::constant || size == 1)
        return position < 0 ? 0 : size - 1;
    // In whole laps of the image, so that no period of twice its size can overflow.
    const Integer lap = border == Border::mirror ? size - 1 : size;
    const Integer distance = position >= 0 ? position : border == Border::mirror ? -position : -1 - position;
    const Integer laps = distance / lap;
    const Integer rest = distance - laps * lap;
    const bool backward = border == Border::wrap ? position < 0 : laps % 2 == 1;
    return backward ? size - 1 - rest : rest;
}

enum class Shape { square, cross, disk };

/// Whether a cell of the square around a window belongs to it. Only a square may have two different radii.
PIXWELD_CONSTEXPR bool has_cell(Shape shape, int radius, int dx, int dy) {
    if (shape == Shape::cross) return dx == 0 || dy == 0;
    return shape == Shape::square || dx * dx + dy * dy <= radius * radius + radius;
}

/// How far a window reaches up and down in the column that is `dx` from its centre.
PIXWELD_CONSTEXPR int column_reach(Shape shape, int radius_y, int dx) {
    int reach = radius_y;
    while (!has_cell(shape, radius_y, dx, reach)) --reach;
    return reach;
}

PIXWELD_CONSTEXPR int cells_in(Shape shape, int radius_x, int radius_y) {
    int cells = 0;
    for (int dx = -radius_x; dx <= radius_x; ++dx) cells += 2 * column_reach(shape, radius_y, dx) + 1;
    return cells;
}

/// The largest window whose median a GPU finds with a sorting network, whatever its shape and its type.
inline constexpr int max_network_cells = 49;

/// One chain of more products than this would lose too many digits, so a window is then added line by line.
PIXWELD_CONSTEXPR bool adds_by_rows(int radius_x, int radius_y) {
    return (2 * radius_x + 1) * (2 * radius_y + 1) > 256;
}

}  // namespace pixweld::device
