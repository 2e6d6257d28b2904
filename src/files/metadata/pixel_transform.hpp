// Where the pixels of a result lie in the input, for metadata that must follow them.
#pragma once

#include <array>
#include <span>

#include "ir/resample.hpp"

namespace pixweld {

/// Positions are continuous, with 0 at the corner of the first pixel. Axis 0 runs across, and 1 down.
struct PixelTransform {
    /// Position p along an axis of the result is at `origin` + p `step` along the input's axis `source`.
    struct Axis {
        std::size_t source;
        double origin = 0;
        double step = 1;

        double to_input(double position) const { return origin + position * step; }
        double to_result(double position) const { return (position - origin) / step; }

        bool operator==(const Axis&) const = default;
    };

    /// Throws a UsageError if a reshape does not suit the size.
    PixelTransform(std::span<const Resample> resamples, Size size);

    bool is_transposed() const { return axes[0].source == 1; }
    bool is_upright() const { return !is_transposed() && axes[0].step > 0 && axes[1].step > 0; }
    bool keeps_corner() const { return is_upright() && axes[0].origin == 0 && axes[1].origin == 0; }
    bool is_identity() const { return input == output && axes == std::array<Axis, 2>{{{0}, {1}}}; }

    /// Whether the result is the whole picture, at any size.
    bool only_scales() const;

    /// The axis of the result that runs along the input's axis `source`.
    std::size_t axis_from(std::size_t source) const { return axes[0].source == source ? 0 : 1; }

    Size input;
    Size output;
    std::array<Axis, 2> axes = {{{0}, {1}}};
};

}  // namespace pixweld
