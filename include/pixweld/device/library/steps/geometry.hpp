// The steps that change an image's size or move its pixels. They do the same as a pipeline's steps of the
// same names (docs/steps.md). A Resize uploads its tables to the current GPU when its Weld is constructed.
#pragma once

#include "pixweld/device/library/moves.hpp"
#include "pixweld/device/library/recipe.hpp"

namespace pixweld::kernels {

using pixweld::ResizeFilter;

namespace detail {

/// Computes the taps for one axis, and uploads them. An axis that keeps its length is copied exactly.
inline ResampleValues upload_taps(ResizeFilter filter, int from, int to, DeviceResources& resources) {
    values::Resampling axis = {from == to ? ResizeFilter::nearest : filter, from, to};
    std::vector<TapSpan> spans;
    std::vector<float> weights;
    std::vector<float> taps;
    for (int n = 0; n < to; ++n) {
        taps.clear();
        const auto first = static_cast<int>(axis.add_taps(n, taps));
        const values::Resampling::Window window = axis.window_of(n);
        spans.push_back({first, int(taps.size()), int(window.begin), int(window.end)});
        weights.resize(std::max(weights.size(), taps.size() * to));
        for (std::size_t tap = 0; tap < taps.size(); ++tap) weights[tap * to + n] = taps[tap];
    }
    return {resources.upload(spans), resources.upload(weights), from, to};
}

template <bool Down, ResizeFilter Filter, int Shrink, class Image>
auto resample(const Image& image, int to) {
    using Before = typename Image::Result;
    using After = typename Before::template Computed<Filter == ResizeFilter::nearest ? 0 : Before::channels>;
    auto result = append<Resample<Down, Filter, Shrink, Before::channels>, After>(
        image,
        as_constants(upload_taps(Filter, Down ? image.size.height : image.size.width, to, *image.resources)));
    (Down ? result.size.height : result.size.width) = to;
    return result;
}

/// Appends a Shift whose result has the given size. For the other parameters see ShiftValues.
template <bool Transposes, class Image>
auto shift(const Image& image, Extent size, int x, int y, int step_x, int step_y) {
    using Before = typename Image::Result;
    auto result = append<Shift<Transposes, Before::channels>, Before>(
        image, as_constants(ShiftValues{image.size, x, y, step_x, step_y}));
    result.size = size;
    return result;
}

/// Appends a Shift that reads the source from right to left if `across`, and from bottom to top if `down`.
template <bool Transposes, class Image>
auto reverse(const Image& image, bool across, bool down) {
    const Extent size = image.size;
    return shift<Transposes>(image, Transposes ? Extent{size.height, size.width} : size,
                             across ? size.width - 1 : 0, down ? size.height - 1 : 0, across ? -1 : 1,
                             down ? -1 : 1);
}

}  // namespace detail

/// Resizes to any size that shrinks neither side by more than a factor of `Shrink`. Tiles grow with `Shrink`.
template <ResizeFilter Filter = ResizeFilter::lanczos, int Shrink = 2>
struct Resize {
    static constexpr bool valid =
        Shrink >= 1 && Shrink <= values::longest_float_sum / values::span_of(Filter);
    static_assert(
        valid,
        "pixweld: a Resize shrinks by 1 to 21 with lanczos, to 32 with cubic, to 64 with linear, and "
        "else to 128");

    int width = 0;
    int height = 0;

    auto lower(const auto& image) const {
        const Extent from = image.size;
        detail::check_extent({width, height});
        if (from.width > detail::Offset{width} * Shrink || from.height > detail::Offset{height} * Shrink) {
            throw UsageError("this Resize shrinks by at most " + std::to_string(Shrink) + ", so " +
                             detail::to_string(from) + " cannot become " +
                             detail::to_string({width, height}));
        }
        detail::expect(
            height <= from.height || !values::resize_needs_two_passes(from.width, from.height, width, height),
            "to make a large image far narrower and far taller, resize its width first");
        const auto both = [this](const auto& samples) {
            constexpr int most = valid ? Shrink : 1;
            return detail::resample</*Down=*/false, Filter, most>(
                detail::resample</*Down=*/true, Filter, most>(samples, height), width);
        };
        if constexpr (Filter == ResizeFilter::nearest) {
            return both(image);
        } else {
            return detail::with_premultiplied_alpha(image, both);
        }
    }
};

struct Crop {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    auto lower(const auto& image) const {
        detail::check_extent({width, height});
        if (x < 0 || y < 0 || x > image.size.width - width || y > image.size.height - height) {
            throw UsageError("a Crop of " + detail::to_string({width, height}) + " at (" + std::to_string(x) +
                             ", " + std::to_string(y) + ") reaches beyond the image, which is " +
                             detail::to_string(image.size));
        }
        return detail::shift</*Transposes=*/false>(image, {width, height}, x, y, 1, 1);
    }
};

enum class Direction { horizontal, vertical };

template <Direction Along>
struct Flip {
    auto lower(const auto& image) const {
        return detail::reverse</*Transposes=*/false>(image, Along == Direction::horizontal,
                                                     Along == Direction::vertical);
    }
};

/// Rotates clockwise.
template <int Degrees>
struct Rotate {
    static_assert(Degrees == 90 || Degrees == 180 || Degrees == 270, "pixweld: Rotate takes 90, 180 or 270");

    auto lower(const auto& image) const {
        return detail::reverse<Degrees != 180>(image, Degrees != 90, Degrees != 270);
    }
};

}  // namespace pixweld::kernels
