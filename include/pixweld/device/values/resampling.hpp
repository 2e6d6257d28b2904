// The taps and weights of a resize, computed on the host for every backend. Positions are computed in
// integers, so they are exact and no size is a special case.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <vector>

namespace pixweld {

enum class ResizeFilter { lanczos, cubic, linear, area, nearest };

}  // namespace pixweld

namespace pixweld::values {

/// A sum of more taps than this is computed in float64, to keep the documented accuracy.
inline constexpr int longest_float_sum = 128;

/// The width of a filter, in pixels of the smaller image.
constexpr int span_of(ResizeFilter filter) {
    return filter == ResizeFilter::lanczos  ? 6
           : filter == ResizeFilter::cubic  ? 4
           : filter == ResizeFilter::linear ? 2
                                            : 1;
}

/// Whether a resize shrinks one side and enlarges the other so much that a single pass would do quadratic
/// work.
constexpr bool resize_needs_two_passes(std::int64_t width, std::int64_t height, std::int64_t new_width,
                                       std::int64_t new_height) {
    constexpr std::int64_t harmless_pixels = 1 << 24;
    constexpr std::int64_t harmless_ratio = 8;
    const std::int64_t between = std::max(width * new_height, new_width * height);
    return between > harmless_pixels && between / harmless_ratio > width * height + new_width * new_height;
}

/// A resize along one axis.
struct Resampling {
    ResizeFilter filter;
    std::int64_t from;  ///< The axis's length before and after the resize.
    std::int64_t to;

    struct Window {
        std::int64_t begin;
        std::int64_t end;
    };

    /// The source positions that result `n` reads. Neither end decreases as `n` grows.
    Window window_of(std::int64_t n) const {
        if (filter == ResizeFilter::area) return {n * from / to, ((n + 1) * from + to - 1) / to};
        // In units of 1 / (2 * to), source position x has its centre at (2x + 1) * to.
        const std::int64_t centre = (2 * n + 1) * from;
        const std::int64_t nearest = centre / (2 * to);
        if (filter == ResizeFilter::nearest) return {nearest, nearest + 1};
        const std::int64_t past = centre - (2 * nearest + 1) * to;
        const std::int64_t radius = span_of(filter) * std::max(from, to) - 1;
        return {std::max<std::int64_t>(nearest - (radius - past) / (2 * to), 0),
                std::min(nearest + (radius + past) / (2 * to) + 1, from)};
    }

    /// Appends the normalised weights of result `n` to `taps`, without the zeros at either end. Returns the
    /// source position of the first.
    std::int64_t add_taps(std::int64_t n, std::vector<float>& taps) {
        Window window = window_of(n);
        while (weight_of(n, window.begin) == 0) ++window.begin;
        weights.clear();
        for (std::int64_t source = window.begin; source < window.end; ++source)
            weights.push_back(weight_of(n, source));
        while (weights.back() == 0) weights.pop_back();
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (const double weight : weights) taps.push_back(static_cast<float>(weight / sum));
        return window.begin;
    }

    /// The weight of `source` in result `n`, before normalisation.
    double weight_of(std::int64_t n, std::int64_t source) const {
        if (filter == ResizeFilter::nearest) return 1;
        if (filter == ResizeFilter::area)
            return static_cast<double>(std::min((n + 1) * from, (source + 1) * to) -
                                       std::max(n * from, source * to));
        const std::int64_t distance = std::abs((2 * source + 1) * to - (2 * n + 1) * from);
        const std::int64_t unit = 2 * std::max(from, to);
        // All three filters are exactly 0 at whole distances, which the sine below would only approximate.
        if (distance % unit == 0) return distance == 0 ? 1 : 0;
        const double x = static_cast<double>(distance) / static_cast<double>(unit);
        if (filter == ResizeFilter::linear) return 1 - x;
        if (filter == ResizeFilter::cubic)
            return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (x - 1) * (x - 2) * (x - 2);
        const double angle = std::numbers::pi * x;
        return 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
    }

    std::vector<double> weights = {};  ///< Scratch for `add_taps`, kept to avoid allocations.
};

}  // namespace pixweld::values
