// The steps that read a neighbourhood. They do the same as a pipeline's steps of the same names
// (docs/steps.md). The window and the border mode are template arguments. `fill` is the value of a constant
// border, with white at 1.
#pragma once

#include "pixweld/device/filters/bilateral.hpp"
#include "pixweld/device/filters/rank.hpp"
#include "pixweld/device/filters/sums.hpp"
#include "pixweld/device/library/steps/parameters.hpp"
#include "pixweld/device/ops/blend.hpp"
#include "pixweld/device/values/weights.hpp"

namespace pixweld::kernels {
namespace detail {

template <class Image>
double fill_in_code_values(double fill) {
    expect(std::isfinite(fill), "a border's fill must be finite");
    return fill * Image::Result::white;
}

/// Appends `Filter` on the colour channels, or on all channels if `AlphaToo`. `fill` has its white at 1.
template <class Filter, Border Edge, bool AlphaToo = false, class Image>
auto filter(const Image& image, double fill, std::span<const float> constants = {}) {
    using Before = typename Image::Result;
    const double fill_value = fill_in_code_values<Image>(fill);
    constexpr int count = AlphaToo ? Before::channels : Before::colors;
    return filter_in_code_values<Filter, count, Edge>(image, fill_value, fill_value, constants);
}

/// The weights of a Line. Unless `Exact`, there may be fewer than `Radius` allows.
template <int Radius, bool Exact>
struct LineWeights {
    std::vector<double> weights;
};

/// Appends a Line, which is vertical if `Down`. The fills are in code values.
template <bool Down, int Count, Border Edge, int Radius, bool Exact, class Image>
auto line(const Image& image, const LineWeights<Radius, Exact>& profile, double fill, double last_fill) {
    if constexpr (Radius == 0) {
        return image;
    } else {
        return filter_in_code_values<device::Line<Down ? 0 : Radius, Down ? Radius : 0, Exact>, Count, Edge>(
            image, fill, last_fill,
            values::line_constants({profile.weights.begin(), profile.weights.end()}, 2 * Radius + 1));
    }
}

/// Appends the vertical Line `column`, and then the horizontal Line `row`.
template <int Count, Border Edge, class Image>
auto lines(const Image& image, const auto& column, const auto& row, double fill, double last_fill) {
    // Beside the image, the horizontal filter reads the fill as the vertical filter would have left it.
    const double sum = std::accumulate(column.weights.begin(), column.weights.end(), 0.0);
    return line</*Down=*/false, Count, Edge>(line</*Down=*/true, Count, Edge>(image, column, fill, last_fill),
                                             row, fill * sum, last_fill * sum);
}

/// A separable blur. Alpha is blurred too, and colour is weighted by it. `finish` turns the sums into means.
template <Border Edge, class Image>
auto blur(const Image& image, const auto& column, const auto& row, double fill, const auto& finish) {
    using Before = typename Image::Result;
    const double fill_value = fill_in_code_values<Image>(fill);
    return with_premultiplied_alpha(image, [&](const auto& colors) {
        // Straight colour has been multiplied by alpha, so its fill is multiplied by alpha's fill too.
        return finish(lines<Before::channels, Edge>(
            colors, column, row, Before::alpha == Alpha::straight ? fill_value * fill_value : fill_value,
            fill_value));
    });
}

/// A negative `radius` means ceil(3 sigma). `step` is the name for error messages.
template <int Most>
LineWeights<Most, /*Exact=*/false> gaussian_line(double sigma, int radius, const char* step) {
    if (!(sigma > 0 && sigma <= 200))
        throw UsageError(std::string(step) + " needs a sigma above 0 and up to 200");
    if (radius < 0) radius = values::three_sigma(sigma);
    if (radius <= Most) return {values::gaussian_weights(sigma, radius)};
    throw UsageError(std::string(step) + "<" + std::to_string(Most) + "> has no room for a radius of " +
                     std::to_string(radius) + ", which is ceil(3 sigma) unless given");
}

/// Picks the colour channels twice, followed by any alpha.
template <int Colors>
struct ColorsTwice {
    static constexpr int at(int channel) { return channel < Colors ? channel : channel - Colors; }
};

/// Convolve, which has its kernel `Reversed`, and Correlate.
template <int Width, int Height, Border Edge, bool Reversed>
struct DenseStep {
    static_assert(Width >= 1 && Height >= 1, "pixweld: a filter's kernel has at least one weight");

    Rows kernel = {};
    double fill = 0;

    auto lower(const auto& image) const {
        check_rows(kernel, Width, Height, Reversed ? "Convolve" : "Correlate");
        std::vector<float> weights = values::odd_kernel(kernel);
        if (Reversed) std::reverse(weights.begin(), weights.end());
        return filter<device::Dense<Width / 2, Height / 2>, Edge>(
            image, fill, values::dense_constants(weights, Width | 1));
    }
};

enum class Rank { lowest, middle, highest };

/// Median, Erode and Dilate. They compare floats, because user code between steps may leave any float in a
/// tile.
template <Rank Which, int Size, Shape Cells, Border Edge>
struct RankStep {
    static_assert(Size >= 1 && Size <= 31 && Size % 2 == 1,
                  "pixweld: the size of Median, Erode and Dilate is odd and from 1 to 31");

    double fill = 0;

    auto lower(const auto& image) const {
        constexpr int radius = std::clamp(Size / 2, 0, 15);
        constexpr Shape shape = Cells == Shape::disk && radius == 1 ? Shape::square : Cells;
        constexpr bool highest = Which == Rank::highest;
        if constexpr (radius == 0) {
            return image;
        } else if constexpr (Which == Rank::middle) {
            return filter<device::Median<radius, shape, F32>, Edge, /*AlphaToo=*/true>(image, fill);
        } else if constexpr (shape != Shape::square) {
            return filter<device::Extreme<highest, radius, radius, shape, F32>, Edge, /*AlphaToo=*/true>(
                image, fill);
        } else {
            // The minimum or maximum of a square is separable.
            return filter<device::Extreme<highest, radius, 0, shape, F32>, Edge, /*AlphaToo=*/true>(
                filter<device::Extreme<highest, 0, radius, shape, F32>, Edge, /*AlphaToo=*/true>(image, fill),
                fill);
        }
    }
};

template <class Function, Shape Cells, Border Edge>
struct Fixed3x3 {
    double fill = 0;

    auto lower(const auto& image) const {
        return filter<device::Function3x3<Function, Cells>, Edge>(image, fill);
    }
};

}  // namespace detail

template <int Width, int Height = Width, Border Edge = Border::replicate>
struct Box {
    static_assert(Width >= 1 && Height >= 1 && Width % 2 == 1 && Height % 2 == 1,
                  "pixweld: the sides of a Box are odd");

    double fill = 0;

    template <class Image>
    auto lower(const Image& image) const {
        const detail::LineWeights<Height / 2, /*Exact=*/true> column = {
            std::vector(Height, values::box_weight(Height))};
        const detail::LineWeights<Width / 2, /*Exact=*/true> row = {
            std::vector(Width, values::box_weight(Width))};
        return detail::blur<Edge>(image, column, row, fill, [](const auto& sums) {
            if constexpr (Width * Height == 1) {
                return sums;
            } else {
                return detail::tone_in_code_values<device::Scale, Image::Result::channels>(
                    sums, {float(values::box_gain(Width, Height))});
            }
        });
    }
};

/// Supports radii up to `Most`, and is fastest at exactly `Most`.
template <int Most, Border Edge = Border::replicate>
struct Gaussian {
    static_assert(Most >= 0, "pixweld: a radius is not negative");

    double sigma = detail::required;
    int radius = -1;  ///< The kernel's radius. The default is ceil(3 sigma).
    double fill = 0;

    auto lower(const auto& image) const {
        const auto profile = detail::gaussian_line<Most>(sigma, radius, "Gaussian");
        return detail::blur<Edge>(image, profile, profile, fill, [](const auto& sums) { return sums; });
    }
};

/// Supports a radius, ceil(3 sigma), of up to `Most`, and is fastest at exactly `Most`.
template <int Most, Border Edge = Border::replicate>
struct Unsharp {
    static_assert(Most >= 0, "pixweld: a radius is not negative");

    double sigma = detail::required;
    double amount = 1;
    double fill = 0;

    template <class Image>
    auto lower(const Image& image) const {
        using Before = typename Image::Result;
        constexpr int colors = Before::colors;
        detail::expect(std::isfinite(amount), "Unsharp needs a finite amount");
        const auto profile = detail::gaussian_line<Most>(sigma, -1, "Unsharp");
        const double fill_value = detail::fill_in_code_values<Image>(fill);
        const auto twice =
            detail::select<Before::alpha, Before::channels + colors, detail::ColorsTwice<colors>>(image);
        return detail::append<
            detail::PointOperation<device::Blend<device::Unsharp, colors>, Before::channels>,
            typename Before::template Computed<colors>>(
            detail::lines<colors, Edge>(twice, profile, profile, fill_value, fill_value),
            std::array{values::narrow(amount)});
    }
};

template <int Radius, Border Edge = Border::replicate>
struct Bilateral {
    static_assert(Radius >= 0, "pixweld: a radius is not negative");

    double sigma_space = detail::required;
    double sigma_color = detail::required;
    double fill = 0;

    template <class Image>
    auto lower(const Image& image) const {
        using Before = typename Image::Result;
        const double sigma = sigma_color * Before::white;
        detail::expect(sigma_space > 0 && std::isfinite(sigma_space) && sigma > 0 && std::isfinite(sigma),
                       "Bilateral needs a finite sigma_space and sigma_color above 0");
        // The scaling is always compiled in, as the gain is known only at run time. A gain of 1 changes
        // nothing.
        const double gain = values::bilateral_gain(sigma);
        const auto scaled = [](const auto& samples, double by) {
            return detail::tone_in_code_values<device::Scale, Before::colors>(samples, {float(by)});
        };
        return scaled(detail::filter<device::Bilateral<Radius>, Edge>(
                          scaled(image, gain), fill * gain,
                          values::bilateral_constants(Radius, sigma_space, sigma * gain)),
                      1 / gain);
    }
};

template <int Width, int Height = Width, Border Edge = Border::replicate>
using Convolve = detail::DenseStep<Width, Height, Edge, /*Reversed=*/true>;

template <int Width, int Height = Width, Border Edge = Border::replicate>
using Correlate = detail::DenseStep<Width, Height, Edge, /*Reversed=*/false>;

template <Border Edge = Border::replicate>
using Laplacian = detail::Fixed3x3<device::Laplacian, Shape::cross, Edge>;

template <Border Edge = Border::replicate>
using Sobel = detail::Fixed3x3<device::Sobel, Shape::square, Edge>;

template <Border Edge = Border::replicate>
struct Sharpen {
    double amount = 1;
    double fill = 0;

    auto lower(const auto& image) const {
        detail::expect(std::isfinite(amount), "Sharpen needs a finite amount");
        return detail::filter<device::Function3x3<device::Sharpen, Shape::cross, 1>, Edge>(
            image, fill, std::array{values::narrow(-amount)});
    }
};

template <int Size, Shape Cells = Shape::square, Border Edge = Border::replicate>
using Median = detail::RankStep<detail::Rank::middle, Size, Cells, Edge>;

template <int Size, Shape Cells = Shape::square, Border Edge = Border::replicate>
using Erode = detail::RankStep<detail::Rank::lowest, Size, Cells, Edge>;

template <int Size, Shape Cells = Shape::square, Border Edge = Border::replicate>
using Dilate = detail::RankStep<detail::Rank::highest, Size, Cells, Edge>;

}  // namespace pixweld::kernels
