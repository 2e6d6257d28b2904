// The mapping between pixel coordinates of the result and of the input, for updating metadata that holds
// positions or sizes.
#pragma once

#include <array>
#include <span>

#include "ir/resample.hpp"

namespace pixweld {

/// The combined effect of a pipeline's crops, resizes, flips and transposes. Coordinates are continuous, with
/// 0 at the corner of the first pixel. Axis 0 is x, and axis 1 is y.
struct PixelTransform {
    /// Coordinate p on this axis of the result maps to `origin` + p * `step` on the input's axis `source`.
    struct Axis {
        std::size_t source;
        double origin = 0;
        double step = 1;

        double to_input(double position) const { return origin + position * step; }
        double to_result(double position) const { return (position - origin) / step; }

        bool operator==(const Axis&) const = default;
    };

    /// `size` is that of the input. Throws a UsageError if one of `resamples` does not suit it.
    PixelTransform(std::span<const Resample> resamples, Size size);

    bool is_transposed() const { return axes[0].source == 1; }
    /// Whether the image is neither flipped, rotated nor transposed.
    bool keeps_orientation() const { return !is_transposed() && axes[0].step > 0 && axes[1].step > 0; }
    /// Whether the result also starts at the input's top left corner.
    bool keeps_origin() const { return keeps_orientation() && axes[0].origin == 0 && axes[1].origin == 0; }
    bool is_identity() const { return input == output && axes == std::array<Axis, 2>{{{0}, {1}}}; }

    /// Whether the result shows the whole input, neither flipped nor rotated, at any size.
    bool only_scales() const;

    /// The axis of the result that runs along the input's axis `source`.
    std::size_t axis_from(std::size_t source) const { return axes[0].source == source ? 0 : 1; }

    Size input;
    Size output;
    std::array<Axis, 2> axes = {{{0}, {1}}};
};

}  // namespace pixweld
