// The steps that run the user's own functors.
//
// A functor sees all channels in code values, with red first and alpha last. It may be called more than once
// for a pixel, and for results that are discarded, so it must have no side effects. If `Count` is given and
// differs from the number of input channels, the result has `Count` channels and no alpha.
#pragma once

#include <type_traits>

#include "pixweld/device/library/steps/filters.hpp"

namespace pixweld::kernels {
namespace detail {

/// The SampleTraits of a functor's result. A `Count` of 0 keeps the channels.
template <class Before, int Count>
using CustomSampleTraits = Either<Count == 0 || Count == Before::channels,
                                  SampleTraits<Before::channels, Before::alpha, Before::white>,
                                  SampleTraits<Count, Alpha::none, Before::white>>;

template <class Functor, int Count>
constexpr void check_functor() {
    static_assert(std::is_trivially_copyable_v<Functor> && Count >= 0 && Count <= max_pixel_channels,
                  "pixweld: a step's functor must be trivially copyable, and give at most 32 channels");
}

/// Calls the functor whose bytes are in `constants`.
template <class Functor, int Count, class Argument>
PIXWELD_DEVICE Pixel<Count> call(const float* constants, const Argument& argument) {
    if constexpr (!std::is_trivially_copyable_v<Functor>) {
        return {};  // `check_functor` has already reported this.
    } else if constexpr (Returns<Functor, Pixel<Count>, const Argument&>) {
        const auto functor = from_constants<Functor>(constants);
        return functor(argument);
    } else {
        static_assert(
            never<Functor>,
            "pixweld: a step's functor needs a const __device__ operator() that takes the image's Pixel "
            "or Neighbors and returns a Pixel, with the same channels unless the step names others");
        return {};
    }
}

template <class FunctorType, int Count>
struct CustomOperation : device::NoSharedMemory {
    using Functor = FunctorType;
    static constexpr int constant_count = floats_for<Functor>;

    template <int Channels>
    static PIXWELD_DEVICE Pixel<Count> apply(Pixel<Channels> pixel, const float* constants,
                                             const float* /*shared*/) {
        return call<Functor, Count>(constants, pixel);
    }
};

/// A user's functor as a filter. It has no `apply`, because Passes calls the functor itself.
template <class FunctorType, int RadiusX, int RadiusY>
struct CustomFilter : device::Window<RadiusX, RadiusY> {
    using Functor = FunctorType;
    static constexpr int constant_count = floats_for<Functor>;
};

}  // namespace detail

/// The window around a pixel, which a Neighborhood passes to its functor.
template <int Channels>
class Neighbors {
public:
    PIXWELD_DEVICE Neighbors(const float* centre, int row_stride, int channel_stride, int radius_x,
                             int radius_y)
        : centre_(centre),
          row_stride_(row_stride),
          channel_stride_(channel_stride),
          radius_x_(radius_x),
          radius_y_(radius_y) {}

    /// The pixel that is `dx` to the right of the centre and `dy` below it. Going beyond the radius stops the
    /// kernel.
    PIXWELD_DEVICE Pixel<Channels> operator()(int dx, int dy) const {
        detail::require(dx >= -radius_x_ && dx <= radius_x_ && dy >= -radius_y_ && dy <= radius_y_,
                        "a functor reads beyond the radius of its Neighborhood");
        Pixel<Channels> pixel;
        PIXWELD_UNROLL
        for (int channel = 0; channel < Channels; ++channel)
            pixel[channel] = centre_[dy * row_stride_ + channel * channel_stride_ + dx];
        return pixel;
    }

private:
    const float* centre_;
    int row_stride_, channel_stride_, radius_x_, radius_y_;
};

/// A step whose `Functor` takes a Pixel and returns a Pixel.
template <class Functor, int Count = 0>
struct Pointwise {
    Functor functor = {};

    template <class Image>
    auto lower(const Image& image) const {
        detail::check_functor<Functor, Count>();
        using After = detail::CustomSampleTraits<typename Image::Result, Count>;
        return detail::append<
            detail::PointOperation<detail::CustomOperation<Functor, After::channels>, After::channels>,
            After>(image, detail::as_constants(functor));
    }
};

/// A step whose `Functor` takes Neighbors and returns a Pixel.
template <class Functor, int RadiusX, int RadiusY = RadiusX, Border Edge = Border::replicate, int Count = 0>
struct Neighborhood {
    static_assert(RadiusX >= 0 && RadiusY >= 0, "pixweld: a radius is not negative");

    Functor functor = {};
    double fill = 0;

    template <class Image>
    auto lower(const Image& image) const {
        detail::check_functor<Functor, Count>();
        using After = detail::CustomSampleTraits<typename Image::Result, Count>;
        const auto own = detail::as_constants(functor);
        std::vector<float> constants(device::fill_count,
                                     values::narrow(detail::fill_in_code_values<Image>(fill)));
        constants.insert(constants.end(), own.begin(), own.end());
        return detail::append<detail::Stencil<detail::CustomFilter<Functor, RadiusX, RadiusY>,
                                              Image::Result::channels, Edge, After::channels>,
                              After>(image, constants);
    }
};

}  // namespace pixweld::kernels
