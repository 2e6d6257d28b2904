// Tests that the kernel library reads and writes every memory format, including users' own, as a pipeline
// does.
#include "library/harness.hpp"

namespace library {
namespace {

// Each format is read in one case and written in the next.
TEST_F(Library, ReadsAndWritesEveryPlainFormat) {
    expect_calls<From<Gray8>, To<Gray16>>({named("gray"), "", named("gray16")});
    expect_calls<From<Gray16>, To<Grayf32>>({named("gray16"), "", floats});
    expect_calls<From<Grayf32>, To<Rgb24>>({floats, "", rgb});
    expect_calls<From<Rgb24>, To<Bgr24>>({rgb, "", named("bgr24")});
    expect_calls<From<Bgr24>, To<Rgba>>({named("bgr24"), "", named("rgba")});
    expect_calls<From<Rgba>, To<Argb>, InShared>({named("rgba"), "", named("argb")});
    expect_calls<From<Argb>, To<Rgba64>>({named("argb"), "", named("rgba64")});
    expect_calls<From<Rgba64>, To<Premultiplied>>({named("rgba64"), "", premultiplied});
    expect_calls<From<Premultiplied>, To<Bgra>>({premultiplied, "", named("bgra")});
    expect_calls<From<Bgra>, To<Rgb48>>({named("bgra"), "", named("rgb48")});
    expect_calls<From<Rgb48>, To<Gbrp>, InShared>({named("rgb48"), "", named("gbrp")});
    expect_calls<From<Gbrp>, To<Bgrp>>({named("gbrp"), "", named("bgrp")});
    expect_calls<From<Bgrp>, To<Rgbpf16>>({named("bgrp"), "", named("rgbpf16")});
    expect_calls<From<Rgbpf16>, To<Rgbpf32>, InShared>({named("rgbpf16"), "", named("rgbpf32")});
    expect_calls<From<Rgbpf32>, To<X2rgb10>>({named("rgbpf32"), "", named("x2rgb10")});
    expect_calls<From<X2rgb10>, To<Rgbp>>({named("x2rgb10"), "", named("rgbp")});
    expect_both<From<Bgr0>, To<Xrgb>>({named("bgr0"), "exposure(0.5)", named("0rgb")}, Exposure{0.5});
#if defined(__CUDACC__)
    expect_both<From<Xrgb>, To<Rgb0>>({named("0rgb"), "box(3)", named("rgb0")}, Box<3>());
    expect_both<From<Rgb0>, To<Xbgr>>({named("rgb0"), "", named("0bgr")});
    expect_both<From<Xbgr>, To<Bgr0>>({named("0bgr"), "", named("bgr0")});
    expect_both<From<Gray10>, To<Gray12>>({named("gray10"), "", named("gray12")});
#endif
}

TEST_F(Library, ReadsAndWritesEverySampleType) {
    using enum SampleType;
    const Format five = {.type = i16, .channels = 5, .planar = true};
    expect_calls<From<Interleaved<I8, 5>>, To<Planar<I16, 5>>>({{i8, 5}, "", five});
    expect_calls<From<Planar<I16, 5>>, To<Interleaved<U32, 5>>>({five, "", {u32, 5}});
    expect_calls<From<Interleaved<U32, 1>>, To<Interleaved<I32, 1>>>({{u32}, "", {i32}});
    expect_calls<From<Interleaved<I32, 1>>, To<Interleaved<F64, 1>>>({{i32}, "", {f64}});
    expect_calls<From<Interleaved<F64, 2>>>({{f64, 2}, "exposure(2)"}, Exposure{2});
    expect_calls<From<With<Gray16, UsedBits{12}>>>({{.type = u16, .bits = 12}, "exposure(2)"}, Exposure{2});
    expect_calls<From<Rgba>, To<Interleaved<U8, 4>>>({named("rgba"), "", {u8, 4}});
}

TEST_F(Library, ReadsAndWritesEveryYuvFormat) {
    const auto between = [](const char* from, const char* to) {
        return Case{named(from), "abs()", named(to)};
    };
    expect_calls<From<Yuyv422>, To<Nv12>>(between("yuyv422", "nv12"), Abs());
    expect_calls<From<Nv12>, To<V210>>(between("nv12", "v210"), Abs());
    expect_calls<From<V210>, To<Uyvp>>(between("v210", "uyvp"), Abs());
    expect_calls<From<Uyvp>, To<Yuv420p10>>(between("uyvp", "yuv420p10"), Abs());
    expect_calls<From<Yuv420p10>, To<Yuv444p>>(between("yuv420p10", "yuv444p"), Abs());
    expect_calls<From<Yuv444p>, To<Yuyv422>>(between("yuv444p", "yuyv422"), Abs());
#if defined(__CUDACC__)
    // These formats differ from those above only in tables that the pipelines' tests cover, and are slow to
    // emulate.
    expect_both<From<Uyvy422>, To<Y210>>(between("uyvy422", "y210"), Abs());
    expect_both<From<Y210>, To<Nv21>>(between("y210", "nv21"), Abs());
    expect_both<From<Nv21>, To<P010>>(between("nv21", "p010"), Abs());
    expect_both<From<P010>, To<Nv16>>(between("p010", "nv16"), Abs());
    expect_both<From<Nv16>, To<P216>>(between("nv16", "p216"), Abs());
    expect_both<From<P216>, To<Yuv420p>>(between("p216", "yuv420p"), Abs());
    expect_both<From<Yuv420p>, To<Yuv422p>>(between("yuv420p", "yuv422p"), Abs());
    expect_both<From<Yuv422p>, To<Yuv422p10>>(between("yuv422p", "yuv422p10"), Abs());
    expect_both<From<Yuv422p10>, To<Yuv444p10>>(between("yuv422p10", "yuv444p10"), Abs());
    expect_both<From<Yuv444p10>, To<Uyvy422>>(between("yuv444p10", "uyvy422"), Abs());
    expect_both<From<Yuv420p12>, To<Yuv422p16>>(between("yuv420p12", "yuv422p16"), Abs());
    expect_both<From<Yuv444p14>, To<Yuv420p9>>(between("yuv444p14", "yuv420p9"), Abs());
#endif
}

TEST_F(Library, FiltersChromaAsItsFormatSays) {
    using Centred = With<Yuv420p, ChromaSiting::center, YuvMatrix::bt601, YuvRange::full>;
    using TopLeft = With<P010, ChromaSiting::top_left, YuvMatrix::bt2020>;
    const Format centred = yuv("yuv420p", {YuvMatrix::bt601, YuvRange::full, {}, ChromaSiting::center});
    const Format top_left =
        yuv("p010", {YuvMatrix::bt2020, YuvRange::limited, ChromaFilter::linear, ChromaSiting::top_left});
    expect_both<From<Centred>, To<TopLeft>>({centred, "", top_left});
    expect_calls<From<TopLeft>, To<Centred>>({top_left, "sharpen(border=wrap)", centred},
                                             Sharpen<Border::wrap>());

    using Nearest = With<Yuv420p, ChromaFilter::nearest>;
    using NearestV210 = With<V210, ChromaFilter::nearest>;
    expect_both<From<Rgb24>, To<Nearest>>({rgb, "", with_nearest_chroma("yuv420p")});
    expect_both<From<Nearest>, To<NearestV210>>(
        {with_nearest_chroma("yuv420p"), "", with_nearest_chroma("v210")});
    expect_calls<From<NearestV210>, To<Nearest>>(
        {with_nearest_chroma("v210"), "sobel(border=wrap)", with_nearest_chroma("yuv420p")},
        Sobel<Border::wrap>());
}

TEST_F(Library, RunRepacksYuvExactly) {
    expect_run<From<Nv12>, To<Yuv420p>>({named("nv12"), "", named("yuv420p")});
    expect_run<From<V210>, To<Yuv422p10>>({named("v210"), "", named("yuv422p10")});
}

/// The same layout as yuyv422, but with V before U.
struct Yvyu : YuvPacking<8, 2, 1> {
    static constexpr int planes = 1, group = 2;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 4; }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) {
        return {0, channel == luma ? 16 * n : channel == red_difference ? 8 : 24};
    }
};

TEST_F(Library, SupportsACustomPacking) {
    const auto swap_chroma = [](TestImage test_image) {
        for (std::size_t n = 1; n < test_image.bytes.size(); n += 4)
            std::swap(test_image.bytes[n], test_image.bytes[n + 2]);
        return test_image;
    };
    using Work = Weld<From<Packed<Yvyu>>, Exposure>;
    const TestImage input = noise({70, 20}, named("yuyv422"));
    const TestImage expected = swap_chroma(support::run_on_cpu("exposure(0.5)", input));
    const OnGpu source(swap_chroma(input)), first(input), second(input);
    const Work work(source.size(), {0.5});
    launch(by_calls<Work>, work, source.source<Packed<Yvyu>>(), first.target<Packed<Yvyu>>());
    run(work, source.source<Packed<Yvyu>>(), second.target<Packed<Yvyu>>());
    EXPECT_EQ(first.download().bytes, expected.bytes);
    EXPECT_EQ(second.download().bytes, expected.bytes);
}

struct Rgb565 {
    static constexpr int size = 2, channels = 3, white = 63;

    static __device__ Pixel<3> decode(unsigned word) {
        return {{float(word >> 11) * 63 / 31, float(word >> 5 & 63), float(word & 31) * 63 / 31}};
    }
    static __device__ unsigned encode(Pixel<3> pixel) {
        const auto code = [](float value) { return unsigned(rintf(value)); };
        return code(pixel[0] * 31 / 63) << 11 | code(pixel[1]) << 5 | code(pixel[2] * 31 / 63);
    }
};

TEST_F(Library, SupportsACustomCodecAndClipsForIt) {
    using Work = Weld<From<Coded<Rgb565>>, Exposure>;
    const TestImage input = noise({71, 9}, named("gray16"), {.offset = 1});
    std::vector<double> expected = input.samples();
    for (double& sample : expected) {
        const auto word = static_cast<int>(sample);
        sample = std::min(2 * (word >> 11), 31) << 11 | std::min(2 * (word >> 5 & 63), 63) << 5 |
                 std::min(2 * (word & 31), 31);
    }
    const OnGpu source(input), first(input), second(input);
    const Work work(source.size(), {2});
    launch(by_calls<Work>, work, source.source<Coded<Rgb565>>(), first.target<Coded<Rgb565>>());
    run(work, source.source<Coded<Rgb565>>(), second.target<Coded<Rgb565>>());
    EXPECT_EQ(first.download().samples(), expected);
    EXPECT_EQ(second.download().samples(), expected);
}

}  // namespace
}  // namespace library
