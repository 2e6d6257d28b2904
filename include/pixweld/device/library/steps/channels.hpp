// The steps that select and mix channels. They do the same as a pipeline's steps of the same names
// (docs/steps.md). Their offsets are given with white at 1.
#pragma once

#include "pixweld/device/library/steps/parameters.hpp"

namespace pixweld::kernels {

using values::GrayWeights;

namespace detail {

/// `mix_in_units` for offsets that are given with white at 1.
template <int Count, int Columns, class Image, class Weights, class Offsets>
auto mix(const Image& image, const Weights& weights, const Offsets& offsets) {
    using Before = typename Image::Result;
    return mix_in_units<Count, Columns>(image, weights, offsets,
                                        Before::alpha == Alpha::premultiplied ? 1 : Before::white);
}

template <class Image>
auto mix_colors(const Image& image, const values::ColorTransform& color_transform) {
    if constexpr (Image::Result::colors >= 3) {
        return mix<3, 3>(image, color_transform.rows, color_transform.offsets);
    } else {
        static_assert(never<Image>, "pixweld: ToYuv and ToRgb need three colour channels");
        return image;
    }
}

}  // namespace detail

/// Replaces red, green and blue by their weighted sum. An image with fewer colour channels stays as it is.
template <GrayWeights Weights = GrayWeights::bt601>
struct Gray {
    template <class Image>
    auto lower(const Image& image) const {
        if constexpr (Image::Result::colors < 3) {
            return image;
        } else {
            return detail::mix<1, 3>(image, std::array<values::Triple, 1>{values::weights_of(Weights)},
                                     std::array{0.0});
        }
    }
};

/// Selects channels by index. Alpha remains alpha if it is picked last. If only alpha is picked, it becomes
/// an ordinary channel.
template <int... Picks>
struct Channels {
    template <class Image>
    auto lower(const Image& image) const {
        using Before = typename Image::Result;
        constexpr int count = sizeof...(Picks);
        constexpr int alphas = (0 + ... + (Picks == Before::colors));
        // The leading 0 keeps the array from being empty, and makes `picks[count]` the last pick.
        constexpr int picks[] = {0, Picks...};
        if constexpr (count >= 1 && count <= max_pixel_channels &&
                      ((Picks >= 0 && Picks < Before::channels) && ...) &&
                      (alphas == 0 || picks[count] == Before::colors)) {
            constexpr Alpha alpha = alphas == 0 || alphas == count ? Alpha::none : Before::alpha;
            return detail::select<alpha>(image, std::integer_sequence<int, Picks...>());
        } else {
            static_assert(
                detail::never<Image>,
                "pixweld: Channels picks 1 to 32 of the channels that the image has, with alpha last "
                "or not at all; the target's format orders them in memory");
            return image;
        }
    }
};

/// Each of the `Count` rows computes one channel of the result from all colour channels.
template <int Count>
struct ColorMatrix {
    static_assert(Count >= 1 && Count < max_pixel_channels, "pixweld: a ColorMatrix has 1 to 31 rows");

    Rows matrix = {};
    PerChannel offset = 0;

    template <class Image>
    auto lower(const Image& image) const {
        constexpr int columns = Image::Result::colors;
        detail::check_rows(matrix, columns, Count, "ColorMatrix");
        detail::expect(offset.is_finite(), "ColorMatrix needs a finite offset");
        std::array<double, Count> offsets;
        for (int row = 0; row < Count; ++row) offsets[row] = offset.at(row, Count);
        return detail::mix<Count, columns>(image, matrix, offsets);
    }
};

struct ToYuv {
    YuvMatrix matrix = YuvMatrix::bt709;
    YuvRange range = YuvRange::limited;

    auto lower(const auto& image) const { return detail::mix_colors(image, values::to_yuv({matrix, range})); }
};

struct ToRgb {
    YuvMatrix matrix = YuvMatrix::bt709;
    YuvRange range = YuvRange::limited;

    auto lower(const auto& image) const { return detail::mix_colors(image, values::to_rgb({matrix, range})); }
};

}  // namespace pixweld::kernels
