// Converts points, lengths and boxes from the input's coordinates to the result's. Every pair is x and then
// y.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "files/metadata/pixel_transform.hpp"

namespace pixweld::coordinates {

using Pair = std::array<double, 2>;

inline Pair sides_of(Size size) {
    return {static_cast<double>(size.width), static_cast<double>(size.height)};
}

/// Calls `value(axis, index)` for both axes of the result, and returns the two values.
template <class Value>
Pair along_axes(const PixelTransform& transform, Value value) {
    return {value(transform.axes[0], std::size_t{0}), value(transform.axes[1], std::size_t{1})};
}

/// Converts a point that is given in pixels.
inline Pair point(const PixelTransform& transform, Pair at) {
    return along_axes(transform,
                      [&](PixelTransform::Axis axis, auto) { return axis.to_result(at[axis.source]); });
}

/// Converts a difference between two points, in pixels.
inline Pair offset(const PixelTransform& transform, Pair by) {
    return along_axes(transform,
                      [&](PixelTransform::Axis axis, auto) { return by[axis.source] / axis.step; });
}

/// Converts a width and a height, in pixels.
inline Pair lengths(const PixelTransform& transform, Pair sides) {
    return along_axes(
        transform, [&](PixelTransform::Axis axis, auto) { return sides[axis.source] / std::abs(axis.step); });
}

/// Converts a point that is given in fractions of the picture's width and height.
inline Pair fraction(const PixelTransform& transform, Pair at) {
    const Pair from = sides_of(transform.input);
    const Pair to = sides_of(transform.output);
    const Pair moved = point(transform, {at[0] * from[0], at[1] * from[1]});
    return {moved[0] / to[0], moved[1] / to[1]};
}

/// The part of the input that the result shows, in the input's pixels and along the input's axes.
struct VisibleArea {
    explicit VisibleArea(const PixelTransform& transform) {
        for (const std::size_t index : {0, 1}) {
            const PixelTransform::Axis& axis = transform.axes.at(index);
            const double end = axis.to_input(sides_of(transform.output).at(index));
            corner.at(axis.source) = std::min(axis.origin, end);
            sides.at(axis.source) = std::abs(end - axis.origin);
        }
    }

    Pair corner{};
    Pair sides{};
};

/// The factor by which a crop increases the 35 mm equivalent focal length, which is the ratio of the
/// diagonals.
inline double crop_factor(const PixelTransform& transform) {
    const Pair whole = sides_of(transform.input);
    const Pair visible = VisibleArea(transform).sides;
    return std::hypot(whole[0], whole[1]) / std::hypot(visible[0], visible[1]);
}

/// The number of input pixels per result pixel, if it is about the same on both axes.
inline std::optional<double> uniform_step(const PixelTransform& transform) {
    const double step = std::abs(transform.axes[0].step);
    // A resize rounds the result's sides, so the two steps are rarely exactly equal.
    const Pair sides = sides_of(transform.output);
    const double tolerance = std::clamp(0.5 / sides[0] + 0.5 / sides[1], 0.01, 0.05);
    return std::abs(std::abs(transform.axes[1].step) / step - 1) < tolerance ? std::optional(step)
                                                                             : std::nullopt;
}

/// A rectangle in fractions of the picture's width and height.
struct Box {
    Pair corner;
    Pair sides;
};

/// Converts `old` and clips it to the result. Unset if it lies entirely outside.
inline std::optional<Box> box(const PixelTransform& transform, Box old) {
    const Pair one = fraction(transform, old.corner);
    const Pair other = fraction(transform, {old.corner[0] + old.sides[0], old.corner[1] + old.sides[1]});
    Box now{};
    for (const std::size_t n : {0, 1}) {
        now.corner.at(n) = std::max(std::min(one.at(n), other.at(n)), 0.0);
        now.sides.at(n) = std::min(std::max(one.at(n), other.at(n)), 1.0) - now.corner.at(n);
        if (!(now.sides.at(n) >= 0)) return std::nullopt;
    }
    return now;
}

/// Updates the numbers of EXIF's SubjectArea: a pixel, optionally followed by a diameter or by a width and a
/// height. Returns false if the result does not show that pixel.
inline bool update_subject(std::vector<double>& numbers, const PixelTransform& transform) {
    if (numbers.size() < 2 || numbers.size() > 4) return false;
    const Pair center = point(transform, {numbers[0] + 0.5, numbers[1] + 0.5});
    const Pair sides = numbers.size() > 2 ? lengths(transform, {numbers[2], numbers.back()}) : Pair{};
    for (std::size_t n = 0; n < numbers.size(); ++n) {
        numbers[n] = n < 2 ? std::floor(center.at(n)) : std::min(std::round(sides.at(n - 2)), 65535.0);
        if (n < 2 && !(numbers[n] >= 0 && numbers[n] < std::min(sides_of(transform.output).at(n), 65536.0)))
            return false;
    }
    return true;
}

}  // namespace pixweld::coordinates
