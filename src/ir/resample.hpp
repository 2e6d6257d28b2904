// The Resample primitive, which resizes, crops, flips or transposes an image, and its filter taps.
//
// A resample is separable: apart from a transposition, it maps each axis independently, by an AxisMap. Along
// an axis, a "source" is a position in the input and a "result" is a position in the output.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/interval_set.hpp"
#include "pixweld/device/values/resampling.hpp"
#include "pixweld/image.hpp"

namespace pixweld {

inline constexpr std::array<std::string_view, 5> resize_filter_names = {"lanczos", "cubic", "linear", "area",
                                                                        "nearest"};

/// Restricts a resize along one axis to a region of interest: see ir/regions/roi.hpp.
struct AxisRoi {
    std::int64_t from = 0;  ///< The lengths of the whole input and the whole output.
    std::int64_t to = 0;
    IntervalSet sources;  ///< Includes every source that one of `results` has a tap on.
    IntervalSet results;

    auto operator<=>(const AxisRoi&) const = default;
};

/// What a resample does along one axis: it maps `from` sources, starting at `offset`, to `to` results.
struct AxisMap {
    ResizeFilter filter = ResizeFilter::nearest;  ///< Always nearest if the length does not change.
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t offset = 0;
    bool reversed = false;                      ///< Whether the results are in reverse order, as in a flip.
    std::optional<AxisRoi> roi = std::nullopt;  ///< If set, positions are indices into its two sets.

    /// Whether the results are consecutive sources in their own order, as in a crop.
    bool only_shifts() const { return from == to && !reversed && !roi; }

    /// An interval that includes every source that `results` has a tap on. `results` must not be empty.
    Interval sources_of(Interval results) const;

    /// Whether a result can have so many taps that a float32 sum would miss the documented accuracy.
    bool has_long_sums() const;

    auto operator<=>(const AxisMap&) const = default;
};

/// The weights of an AxisMap. Result n has `weights[starts[n]]` up to `weights[starts[n + 1]]`, which apply
/// to consecutive sources from `firsts[n]` on.
struct Taps {
    std::vector<std::int32_t> firsts;
    std::vector<std::size_t> starts;
    std::vector<float> weights;

    int count(std::size_t n) const { return static_cast<int>(starts[n + 1] - starts[n]); }
};

/// Recent tables are cached, because all bands of an image and all frames of a video need the same ones.
std::shared_ptr<const Taps> taps_of(const AxisMap& map);

/// Resizes, crops, flips or transposes all channels.
///
/// Unless it `only_copies`, it filters vertically and then horizontally. Each sum has a multiply_add for each
/// weight that is not zero, in the order of the sources, and a final result of zero is +0. If either axis
/// `has_long_sums`, the sums of both axes are made in float64, and each is then rounded to float32.
struct Resample {
    enum class Kind { resize, crop, flip_across, flip_down, transpose };
    enum class Side { none, width, height };

    Kind kind;
    /// The size of the result. In a resize, a side of 0 is derived from the other side or from `scale`.
    std::int64_t width = 0;
    std::int64_t height = 0;
    std::int64_t x = 0;  ///< The top left corner of a crop.
    std::int64_t y = 0;
    double scale = 0;
    ResizeFilter filter = ResizeFilter::nearest;
    /// A side that keeps the input's length, whatever `width` or `height` says: see TwoPassResizes.
    Side unchanged_side = Side::none;
    /// The number of trailing channels that take their nearest source, whatever the filter. They carry
    /// the original samples that a resize with nodata needs.
    int nearest_channels = 0;

    /// The horizontal and the vertical region of interest. If set, a resize maps their sources to their
    /// results, and ignores its own size.
    std::shared_ptr<const std::array<AxisRoi, 2>> roi = nullptr;

    bool even_sides = false;  ///< Whether derived sides are rounded to even numbers.

    /// This resample with the nearest filter, as it acts on the `nearest_channels`.
    Resample nearest() const;

    /// Whether each result is a bit-for-bit copy of one source.
    bool only_copies() const { return filter == ResizeFilter::nearest; }

    /// Whether it is a resize with a side that follows from the other side or from `scale`.
    bool derives_a_side() const { return kind == Kind::resize && (width == 0 || height == 0); }

    /// The size of the result. Throws a UsageError if the resample does not suit an image of that size.
    Size size_after(Size input) const;

    // The maps of the horizontal and the vertical axis. A transposition has none.
    AxisMap across(Size input) const;
    AxisMap down(Size input) const;
};

/// The resizes that must be lowered to two, of which the first only shrinks. Each entry has the resize's
/// index among the resamples, and the side that grows.
///
/// They shrink one side and grow the other so much that one pass would be quadratic work: it would filter
/// every input column for each new row, and do that again for each strip of new columns.
using TwoPassResizes = std::map<std::size_t, Resample::Side>;

/// Finds those resizes among `resamples`, which act one after the other on an image of `size`.
TwoPassResizes two_pass_resizes_among(std::span<const Resample> resamples, Size size);

std::string to_string(const Resample& resample);

}  // namespace pixweld
