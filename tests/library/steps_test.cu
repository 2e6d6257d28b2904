// Tests that every step of the kernel library writes the same bytes as the pipeline step of the same name.
#include "library/harness.hpp"

namespace library {
namespace {

using enum Border;

TEST_F(Library, HasEveryTone) {
    expect_both<From<Rgba>, To<Rgba64>>({named("rgba"),
                                         "exposure(1.3) | linear([1.1, 1, 0.9], 0.02) | gamma(2.2) | "
                                         "invert() | normalize([0.1, 0.2, 0.3], 0.9) | "
                                         "abs() | clamp(0.1, 0.9)",
                                         named("rgba64")},
                                        Exposure{1.3}, Linear{{1.1, 1, 0.9}, 0.02}, Gamma{2.2}, Invert(),
                                        Normalize{{0.1, 0.2, 0.3}, 0.9}, Abs(), Clamp{0.1, 0.9});
    expect_calls<From<Gray16>, To<Grayf32>>(
        {named("gray16"), "transfer(srgb, pq) | transfer(pq, hlg) | transfer(hlg, bt709) | transfer(pq, pq)",
         floats},
        Transfer<Curve::srgb, Curve::pq>(), Transfer<Curve::pq, Curve::hlg>(),
        Transfer<Curve::hlg, Curve::bt709>(), Transfer<Curve::pq, Curve::pq>());
    expect_calls<From<Grayf32>>({floats, "threshold(0.4)"}, Threshold{0.4});
}

TEST_F(Library, TonesPremultipliedColorAsStraight) {
    using Floats = With<Interleaved<F32, 4>, Alpha::premultiplied>;
    const Format output = {SampleType::f32, 4, Alpha::premultiplied};
    for (const double value : {1.0, 1.7}) {
        const std::string text = std::to_string(value);
        expect_calls<From<Premultiplied>, To<Floats>>(
            {premultiplied, "exposure(1.5) | gamma(" + text + ") | linear(" + text + ") | to_yuv()", output},
            Exposure{1.5}, Gamma{value}, Linear{value}, ToYuv());
    }
}

TEST_F(Library, PicksAndMixesChannels) {
    expect_both<From<Bgra>>({named("bgra"), "gray(bt709)", {SampleType::u8, 2, Alpha::straight}},
                            Gray<GrayWeights::bt709>());
    expect_calls<From<Argb>, To<Rgba>>(
        {named("argb"),
         "channels([2, 0, 3]) | color_matrix([[1, 0.5], [0.25, 0.5], [0, 1]], [0.1, 0, 0]) | "
         "to_rgb(601, full)",
         named("rgba")},
        Channels<2, 0, 3>(), ColorMatrix<3>{{{1, 0.5}, {0.25, 0.5}, {0, 1}}, {0.1, 0, 0}},
        ToRgb{YuvMatrix::bt601, YuvRange::full});
    expect_calls<From<Rgba>, To<Gray8>>({named("rgba"), "channels([3]) | gray()", named("gray")},
                                        Channels<3>(), Gray<>());
}

TEST_F(Library, Blurs) {
    expect_both<From<Premultiplied>>({premultiplied, "box(3)"}, Box<3>());
    expect_both<From<Rgba>>({named("rgba"), "box([5, 3], border=constant, fill=0.7)"},
                            Box<5, 3, constant>{0.7});
    expect_calls<From<Grayf32>>({floats, "gaussian(4, border=mirror)"}, Gaussian<12, mirror>{4});
    expect_calls<From<Rgba>>({named("rgba"), "unsharp(1, 1.5, border=reflect)"}, Unsharp<3, reflect>{1, 1.5});
    expect_calls<From<Rgba>>({named("rgba"), "bilateral(1, 2, 0.1)"}, Bilateral<1>{2, 0.1});
}

TEST_F(Library, AGaussianMayHaveLessThanItsLargestRadius) {
    expect_both<From<Grayf32>>({floats, "gaussian(0.6)"}, Gaussian<2>{0.6});
    expect_both<From<Grayf32>>({floats, "gaussian(0.3)"}, Gaussian<2>{0.3});
    expect_both<From<Grayf32>>({floats, "gaussian(0.05, 2)"}, Gaussian<2>{0.05, 2});
}

TEST_F(Library, Convolves) {
    const Rows kernel = {{1, 0, -2, 0.5}, {0.25, 3, 0, -1}};
    const std::string text = "([[1, 0, -2, 0.5], [0.25, 3, 0, -1]]";
    expect_both<From<Grayf32>>({floats, "convolve" + text + ") | correlate" + text + ", border=mirror)"},
                               Convolve<4, 2>{kernel}, Correlate<4, 2, mirror>{kernel});
    expect_calls<From<Grayf32>>({floats, "convolve([[2]])"}, Convolve<1>{{{2}}});
    expect_calls<From<Rgba>>(
        {named("rgba"), "laplacian(border=wrap) | box(3, border=wrap) | sobel(border=reflect)"},
        Laplacian<wrap>(), Box<3, 3, wrap>(), Sobel<reflect>());
}

TEST_F(Library, AppliesRankFilters) {
    expect_both<From<Rgb24>>({rgb, "median(3) | exposure(1.5) | sharpen()"}, Median<3>(), Exposure{1.5},
                             Sharpen<>());
    expect_run<From<Bgra>>({named("bgra"), "erode(3) | exposure(1.5)"}, Erode<3>(), Exposure{1.5});
    expect_both<From<Gray16>>(
        {named("gray16"), "dilate(5, disk, constant, 0.123) | median(1) | median(3, cross)"},
        Dilate<5, Shape::disk, constant>{0.123}, Median<1>(), Median<3, Shape::cross>());
    expect_calls<From<Grayf32>>({floats, "median(9, border=mirror)", floats, {{2, 3}, {35, 11}}},
                                Median<9, Shape::square, mirror>());
}

template <ResizeFilter Filter, int Shrink, class... Options>
void expect_resizes(const Format& format, const std::string& filter) {
    const Extent size = {67, 41};
    const auto least = [](int side) { return (side + Shrink - 1) / Shrink; };
    for (const Extent to : {Extent{least(67), least(41)}, {67, 50}, {201, 41}, {70, 123}}) {
        const std::string text = std::to_string(to.width) + ", " + std::to_string(to.height) + ", " + filter;
        expect_calls<Options...>({format, "resize(" + text + ")", format, {size, {1, 2}}},
                                 Resize<Filter, Shrink>{to.width, to.height});
    }
    expect_calls<Options...>({format, "resize(40, 30, " + filter + ")", format, {{40 * Shrink, 30 * Shrink}}},
                             Resize<Filter, Shrink>{40, 30});
}

TEST_F(Library, Resizes) {
    expect_resizes<ResizeFilter::lanczos, 2, From<Grayf32>>(floats, "lanczos");
    expect_resizes<ResizeFilter::cubic, 1, From<Rgba>>(named("rgba"), "cubic");
    expect_resizes<ResizeFilter::linear, 3, From<Gray8>>(named("gray"), "linear");
    expect_resizes<ResizeFilter::area, 5, From<Gray16>>(named("gray16"), "area");
    expect_resizes<ResizeFilter::nearest, 4, From<Grayf32>>(floats, "nearest");
}

TEST_F(Library, FiltersOnBothSidesOfAResize) {
    expect_both<From<Nv12>>({named("nv12"),
                             "gaussian(1, border=wrap) | resize(75, 33) | sharpen(border=mirror)",
                             named("nv12"),
                             {{3, 2}, {131, 65}}},
                            Gaussian<3, wrap>{1}, Resize<>{75, 33}, Sharpen<mirror>());
}

TEST_F(Library, MovesPixels) {
    const Format gray = named("gray");
    expect_calls<From<Gray8>>({gray, "box([5, 1]) | rotate(90) | sobel(border=reflect) | flip(vertical)"},
                              Box<5, 1>(), Rotate<90>(), Sobel<reflect>(), Flip<Direction::vertical>());
    expect_calls<From<Gray8>, Tiling<16, 8>>(
        {gray,
         "rotate(270) | crop(3, 5, 30, 70) | rotate(180) | flip(horizontal)",
         gray,
         {{131, 37}, {75, 33}}},
        Rotate<270>(), Crop{3, 5, 30, 70}, Rotate<180>(), Flip<Direction::horizontal>());
}

struct Times {
    double gain;

    __device__ Pixel<3> operator()(Pixel<3> pixel) const {
        for (int channel = 0; channel < 3; ++channel) pixel[channel] *= float(gain);
        return pixel;
    }
};

struct HighestGreenOfCross {
    __device__ Pixel<1> operator()(const Neighbors<3>& at) const {
        float highest = at(0, 0)[1];
        for (const int n : {-1, 1}) highest = fmaxf(highest, fmaxf(at(n, 0)[1], at(0, n)[1]));
        return {{highest}};
    }
};

TEST_F(Library, TakesTheUsersFunctorsAsSteps) {
    expect_both<From<Bgr24>>({named("bgr24"), "exposure(0.5)"}, Pointwise<Times>{{0.5}});
    expect_both<From<Rgb24>>({rgb, "box(3) | exposure(0.5) | sharpen()"}, Box<3>(), Pointwise<Times>{{0.5}},
                             Sharpen<>());
    expect_both<From<Rgb24>>(
        {rgb, "exposure(0.5) | dilate(3, cross, wrap) | channels([1]) | box(3, border=wrap)", named("gray")},
        Pointwise<Times>{{0.5}}, Neighborhood<HighestGreenOfCross, 1, 1, wrap, 1>(), Box<3, 3, wrap>());
    expect_calls<From<Rgb24>>({rgb, "dilate(3, cross, constant, 0.8) | channels([1])", named("gray")},
                              Neighborhood<HighestGreenOfCross, 1, 1, constant, 1>{.fill = 0.8});
}

TEST_F(Library, TilesAndBlocksOfAnyShapeGiveTheSameBytes) {
    const Case photo = {named("gray"), "median(3) | box(5) | exposure(1.5)"};
    expect_calls<From<Gray8>, Tiling<4, 1>, Threads<32>>(photo, Median<3>(), Box<5>(), Exposure{1.5});
    expect_calls<From<Gray8>, Tiling<100, 13>, Threads<96>, KeepInput>(photo, Median<3>(), Box<5>(),
                                                                       Exposure{1.5});
    expect_calls<From<Gray8>, Tiling<20, 23>, Threads<32>>({named("gray"), "invert()"}, Invert());
}

}  // namespace
}  // namespace library
