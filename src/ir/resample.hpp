// The primitive that changes an image's size or moves its pixels, and the taps that it comes down to.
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

/// Along one axis, the part of a larger resize that an excerpt has: see ir/roi.hpp.
struct AxisRoi {
    std::int64_t from = 0;  ///< Of the whole.
    std::int64_t to = 0;
    IntervalSet sources;  ///< They hold all that the results have taps on.
    IntervalSet results;

    auto operator<=>(const AxisRoi&) const = default;
};

/// What a reshape does along one axis: it takes `from` positions, starting at `offset`, to `to`.
struct AxisMap {
    ResizeFilter filter = ResizeFilter::nearest;  ///< Always nearest where the size stays.
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t offset = 0;
    bool reversed = false;                      ///< Of the result.
    std::optional<AxisRoi> roi = std::nullopt;  ///< If set, positions are places in its stacks.

    /// Whether the results are consecutive sources, in their order.
    bool only_shifts() const { return from == to && !reversed && !roi; }

    /// Holds every source that `results`, which is not empty, has a tap on.
    Interval sources_of(Interval results) const;

    /// Whether a result can have more taps than a sum in float32 could take within the stated accuracy.
    bool has_long_sums() const;

    auto operator<=>(const AxisMap&) const = default;
};

/// Result n has the weights from `starts[n]` to `starts[n + 1]`, on consecutive sources from `firsts[n]`.
struct Taps {
    std::vector<std::int32_t> firsts;
    std::vector<std::size_t> starts;
    std::vector<float> weights;

    int count(std::size_t n) const { return static_cast<int>(starts[n + 1] - starts[n]); }
};

/// The latest are kept, as the bands of an image and the frames of a stream ask for the same.
std::shared_ptr<const Taps> taps_of(const AxisMap& map);

/// Acts on all channels.
///
/// Unless it `copies`, it sums down the columns and then along the rows. A sum has a multiply_add for each
/// weight that is not zero, in the order of the sources, and a result of zero is +0 after the second. If
/// either axis has long sums, those of both are made in float64 and each is then rounded to float32.
struct Resample {
    enum class Kind { resize, crop, flip_across, flip_down, transpose };
    enum class Side { none, width, height };

    Kind kind;
    std::int64_t width = 0;  ///< Of the result. In a resize, 0 follows from the other side or from `scale`.
    std::int64_t height = 0;
    std::int64_t x = 0;  ///< Of a crop.
    std::int64_t y = 0;
    double scale = 0;
    ResizeFilter filter = ResizeFilter::nearest;
    Side kept = Side::none;  ///< Stays as it is, whatever `width` or `height` says.
    int picked = 0;  ///< So many of the last channels have one tap of weight 1, on the nearest source.

    /// Across and down. If set, a resize takes their sources to their results, whatever size it names.
    std::shared_ptr<const std::array<AxisRoi, 2>> roi = nullptr;

    bool even_sides = false;  ///< The sides that a resize derives are rounded to even numbers.

    /// The reshape of the `picked` channels.
    Resample nearest() const;

    /// Whether each result is one source, bit for bit.
    bool copies() const { return filter == ResizeFilter::nearest; }

    /// Whether it is a resize with a side that follows from the other side or from `scale`.
    bool derives_a_side() const { return kind == Kind::resize && (width == 0 || height == 0); }

    /// Throws a UsageError if it does not suit an image of that size.
    Size size_after(Size input) const;

    // Not for a transposition.
    AxisMap across(Size input) const;
    AxisMap down(Size input) const;
};

/// The resizes that shrink one side and grow the other so much that one pass would be quadratic work: it
/// sums down every column for each new row, and down every row again for each strip of new columns. They are
/// lowered to two, of which the first only shrinks. Each is given by its number among the reshapes, with the
/// side that grows.
using TwoPassResizes = std::map<std::size_t, Resample::Side>;

/// `reshapes` act one after the other on an image of `size`.
TwoPassResizes two_pass_resizes_among(std::span<const Resample> resamples, Size size);

std::string to_string(const Resample& resample);

}  // namespace pixweld
