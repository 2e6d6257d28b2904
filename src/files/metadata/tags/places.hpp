// Points, lengths and boxes of the input, as they lie in the result. Pairs are across and then down.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "files/metadata/pixel_transform.hpp"

namespace pixweld::places {

using Pair = std::array<double, 2>;

inline Pair sides_of(Size size) {
    return {static_cast<double>(size.width), static_cast<double>(size.height)};
}

/// The pair of `value(axis, index)` for the axes of the result.
template <class Value>
Pair along_axes(const PixelTransform& placement, Value value) {
    return {value(placement.axes[0], std::size_t{0}), value(placement.axes[1], std::size_t{1})};
}

/// In pixels.
inline Pair point(const PixelTransform& placement, Pair at) {
    return along_axes(placement,
                      [&](PixelTransform::Axis axis, auto) { return axis.to_result(at[axis.source]); });
}

/// A difference between two points, in pixels.
inline Pair offset(const PixelTransform& placement, Pair by) {
    return along_axes(placement,
                      [&](PixelTransform::Axis axis, auto) { return by[axis.source] / axis.step; });
}

/// A width and a height, in pixels.
inline Pair lengths(const PixelTransform& placement, Pair sides) {
    return along_axes(
        placement, [&](PixelTransform::Axis axis, auto) { return sides[axis.source] / std::abs(axis.step); });
}

/// A point in fractions of the picture's sides.
inline Pair fraction(const PixelTransform& placement, Pair at) {
    const Pair from = sides_of(placement.input);
    const Pair to = sides_of(placement.output);
    const Pair moved = point(placement, {at[0] * from[0], at[1] * from[1]});
    return {moved[0] / to[0], moved[1] / to[1]};
}

/// The part of the input that the result shows, in the input's pixels and along the input's axes.
struct Shown {
    explicit Shown(const PixelTransform& placement) {
        for (const std::size_t index : {0, 1}) {
            const PixelTransform::Axis& axis = placement.axes.at(index);
            const double end = axis.to_input(sides_of(placement.output).at(index));
            corner.at(axis.source) = std::min(axis.origin, end);
            sides.at(axis.source) = std::abs(end - axis.origin);
        }
    }

    Pair corner{};
    Pair sides{};
};

/// How much a crop lengthens the focal length that gives the same view on 35 mm film, which goes by the
/// diagonal.
inline double crop_factor(const PixelTransform& placement) {
    const Pair whole = sides_of(placement.input);
    const Pair shown = Shown(placement).sides;
    return std::hypot(whole[0], whole[1]) / std::hypot(shown[0], shown[1]);
}

/// The input's pixels in one of the result's, if that is the same along both axes.
inline std::optional<double> uniform_step(const PixelTransform& placement) {
    const double step = std::abs(placement.axes[0].step);
    // Sides are rounded, so the two steps are seldom quite the same.
    const Pair sides = sides_of(placement.output);
    const double tolerance = std::clamp(0.5 / sides[0] + 0.5 / sides[1], 0.01, 0.05);
    return std::abs(std::abs(placement.axes[1].step) / step - 1) < tolerance ? std::optional(step)
                                                                             : std::nullopt;
}

/// A rectangle in fractions of the picture's sides.
struct Box {
    Pair corner;
    Pair sides;
};

/// The part of `old` that the result shows. Unset if there is none.
inline std::optional<Box> box(const PixelTransform& placement, Box old) {
    const Pair one = fraction(placement, old.corner);
    const Pair other = fraction(placement, {old.corner[0] + old.sides[0], old.corner[1] + old.sides[1]});
    Box now{};
    for (const std::size_t n : {0, 1}) {
        now.corner.at(n) = std::max(std::min(one.at(n), other.at(n)), 0.0);
        now.sides.at(n) = std::min(std::max(one.at(n), other.at(n)), 1.0) - now.corner.at(n);
        if (!(now.sides.at(n) >= 0)) return std::nullopt;
    }
    return now;
}

/// EXIF's subject: a pixel, and then a diameter, or a width and a height, or nothing. Returns false if the
/// result does not show that pixel.
inline bool follow_subject(std::vector<double>& numbers, const PixelTransform& placement) {
    if (numbers.size() < 2 || numbers.size() > 4) return false;
    const Pair center = point(placement, {numbers[0] + 0.5, numbers[1] + 0.5});
    const Pair sides = numbers.size() > 2 ? lengths(placement, {numbers[2], numbers.back()}) : Pair{};
    for (std::size_t n = 0; n < numbers.size(); ++n) {
        numbers[n] = n < 2 ? std::floor(center.at(n)) : std::min(std::round(sides.at(n - 2)), 65535.0);
        if (n < 2 && !(numbers[n] >= 0 && numbers[n] < std::min(sides_of(placement.output).at(n), 65536.0)))
            return false;
    }
    return true;
}

}  // namespace pixweld::places
