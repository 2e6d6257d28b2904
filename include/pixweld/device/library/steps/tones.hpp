// The steps that change each colour sample independently. They do the same as a pipeline's steps of the same
// names (docs/steps.md), and their parameters are given with white at 1.
#pragma once

#include <cmath>

#include "pixweld/device/library/steps/parameters.hpp"

namespace pixweld::kernels {
namespace detail {

/// An operation that can be skipped at run time. Dividing by alpha and multiplying again is not exact, so a
/// tone that changes nothing must not run. Constants: whether to skip it, then the operation's constants.
template <class Operation>
struct Skippable : device::NoSharedMemory {
    static constexpr int constant_count = 1 + Operation::constant_count;

    template <int Channels>
    static PIXWELD_DEVICE Pixel<Channels> apply(Pixel<Channels> pixel, const float* constants,
                                                const float* shared) {
        return constants[0] != 0 ? pixel : Operation::apply(pixel, constants + 1, shared);
    }
};

/// Applies `Function` to the colour channels. `given` has one entry for each of its constants. With `Each`,
/// every channel has its own set.
template <class Function, bool Each = false, class Image>
auto tone(const Image& image, const std::vector<PerChannel>& given, bool changes_nothing = false) {
    using Before = typename Image::Result;
    constexpr int sets = Each ? Before::colors : 1;
    constexpr AlphaMode alpha_mode = Before::alpha != Alpha::premultiplied ? AlphaMode::none
                                     : Function::homogeneous               ? AlphaMode::keep_transparent
                                                                           : AlphaMode::as_straight;
    // Colour that is divided by alpha has its white at 1, whatever the sample type.
    constexpr bool divides = alpha_mode == AlphaMode::as_straight;
    std::vector<float> constants;
    if (divides) constants.push_back(changes_nothing);
    for (int set = 0; set < sets; ++set) {
        for (std::size_t n = 0; n < given.size(); ++n) {
            constants.push_back(values::in_code_values(given[n].at(set, sets), Function::units[n],
                                                       divides ? 1 : Before::white));
        }
    }
    using Tone = device::Tone<Function, Before::colors, sets, alpha_mode>;
    return append<PointOperation<Either<divides, Skippable<Tone>, Tone>, Before::channels>,
                  typename Before::template Computed<Before::colors>>(image, constants);
}

/// `tone` for a device::Curve. Its first two constants, 1 and 1, become the factors to and from a white of 1.
template <class Function, class Image>
auto curve(const Image& image, std::span<const double> shape, bool changes_nothing = false) {
    std::vector<PerChannel> constants = {1, 1};
    constants.insert(constants.end(), shape.begin(), shape.end());
    return tone<Function>(image, constants, changes_nothing);
}

}  // namespace detail

struct Exposure {
    double gain = detail::required;

    auto lower(const auto& image) const {
        detail::expect(std::isfinite(gain), "Exposure needs a finite gain");
        return detail::tone<device::Scale>(image, {gain});
    }
};

struct Linear {
    PerChannel scale = detail::required;
    PerChannel offset = 0;

    auto lower(const auto& image) const {
        detail::expect(scale.is_finite() && offset.is_finite(), "Linear needs a finite scale and offset");
        return detail::tone<device::Affine, /*Each=*/true>(image, {scale, offset},
                                                           scale.is_all(1) && offset.is_all(0));
    }
};

struct Normalize {
    PerChannel mean = detail::required;
    PerChannel std = detail::required;

    auto lower(const auto& image) const {
        PerChannel offsets = mean;
        PerChannel gains = std;
        for (double& offset : offsets.numbers) offset = -offset;
        for (double& gain : gains.numbers) gain = 1 / gain;
        detail::expect(mean.is_finite() && std.is_finite() && gains.is_finite(),
                       "Normalize needs a finite mean, and a finite std that is not 0");
        return detail::tone<device::Scale, /*Each=*/true>(
            detail::tone<device::Affine, /*Each=*/true>(image, {1, offsets}, mean.is_all(0)), {gains});
    }
};

struct Invert {
    auto lower(const auto& image) const { return detail::tone<device::Affine>(image, {-1, 1}); }
};

struct Abs {
    auto lower(const auto& image) const { return detail::tone<device::Absolute>(image, {}); }
};

struct Clamp {
    double low = 0;
    double high = 1;

    auto lower(const auto& image) const {
        detail::expect(low <= high, "Clamp needs a low that is not above its high");
        return detail::tone<device::Clamp>(image, {low, high});
    }
};

struct Threshold {
    double t = detail::required;

    auto lower(const auto& image) const {
        detail::expect(std::isfinite(t), "Threshold needs a finite t");
        return detail::tone<device::Threshold>(image, {t, 1});
    }
};

struct Gamma {
    double g = detail::required;

    auto lower(const auto& image) const {
        detail::expect(std::isfinite(g) && g > 0, "Gamma needs a finite g above 0");
        return detail::curve<device::Power>(image, std::array{1 / g}, 1 / g == 1);
    }
};

enum class Curve { linear, srgb, bt709, pq, hlg };

template <Curve Source, Curve Target>
struct Transfer {
    auto lower(const auto& image) const {
        if constexpr (Source == Target) {
            return image;
        } else {
            return apply_curve<Target, /*Encodes=*/true>(apply_curve<Source, /*Encodes=*/false>(image));
        }
    }

private:
    template <Curve Which, bool Encodes>
    static auto apply_curve(const auto& image) {
        using detail::Either;
        if constexpr (Which == Curve::linear) {
            return image;
        } else if constexpr (Which == Curve::pq) {
            return detail::curve<Either<Encodes, device::PqEncode, device::PqDecode>>(image, {});
        } else if constexpr (Which == Curve::hlg) {
            return detail::curve<Either<Encodes, device::HlgEncode, device::HlgDecode>>(image, {});
        } else {
            const values::ToeCurve toe = Which == Curve::srgb ? values::srgb_curve : values::bt709_curve;
            return detail::curve<Either<Encodes, device::ToeEncode, device::ToeDecode>>(
                image, Encodes ? toe.encoding() : toe.decoding());
        }
    }
};

}  // namespace pixweld::kernels
