// Checks pointwise steps against results that were worked out by hand or taken from the standards.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "support/errors.hpp"
#include "support/test_image.hpp"

namespace {

using namespace pixweld;
using enum SampleType;
using support::fails_with;
using support::run_row;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsNan;

const Format rgb = Format::named("rgb24");
const Format rgba = Format::named("rgba");
const Format premultiplied = {u8, 4, Alpha::premultiplied};

TEST(Steps, RoundTiesToEvenAndClipOnceAtTheEnd) {
    EXPECT_THAT(run_row("exposure(1.5)", {u8}, {1, 3, 5, 255}), ElementsAre(2, 4, 8, 255));
    EXPECT_THAT(run_row("exposure(0.5)", {i16}, {-1, -3, 5, -32768}), ElementsAre(0, -2, 2, -16384));
    EXPECT_THAT(run_row("exposure(4) | exposure(0.25)", {u8}, {200}), ElementsAre(200));
    EXPECT_THAT(run_row("exposure(-1000)", {i8}, {1, -1}), ElementsAre(-128, 127));
    EXPECT_THAT(run_row("exposure(1e10)", {i32}, {1, -1}), ElementsAre(2147483647, -2147483648.0));
    EXPECT_THAT(run_row("linear(1e10, -1)", {u32}, {1, 0}), ElementsAre(4294967295, 0));
}

TEST(Steps, KeepDepthAndFloatRange) {
    EXPECT_THAT(run_row("exposure(1)", {u16}, {1000, 1001, 1200}), ElementsAre(1000, 1001, 1200));
    EXPECT_THAT(run_row("exposure(1)", {f32}, {-50, 4000.5}), ElementsAre(-50, 4000.5));
    EXPECT_THAT(run_row("exposure(1) | gamma(1)", {f64}, {0.1}), ElementsAre(0.1));
    EXPECT_THAT(run_row("gamma(1)", {f32}, {1234.5625}), ElementsAre(1234.5625));
    EXPECT_THAT(run_row("normalize(4000, 0.5)", {f32}, {4000 + 0x1p-12}), ElementsAre(0x1p-11));
}

TEST(Steps, MeanTheSameAtEveryDepth) {
    EXPECT_THAT(run_row("invert()", {u8}, {5}), ElementsAre(250));
    EXPECT_THAT(run_row("invert()", {i16}, {5}), ElementsAre(32762));
    EXPECT_THAT(run_row("invert()", {f16}, {0.25}), ElementsAre(0.75));
    EXPECT_THAT(run_row("threshold(0.2)", {u8}, {51, 52}), ElementsAre(0, 255));
    EXPECT_THAT(run_row("clamp(0.2, 0.4)", {u16}, {0, 65535}), ElementsAre(13107, 26214));
}

TEST(Steps, RescaleBetweenTypes) {
    EXPECT_THAT(run_row("", {u8}, {0, 51, 255}, Format{f32}), ElementsAre(0, 0.2F, 1));
    EXPECT_THAT(run_row("", {u8}, {1, 255}, Format{u16}), ElementsAre(257, 65535));
    EXPECT_THAT(run_row("", {u16}, {128, 129, 65535}, Format{u8}), ElementsAre(0, 1, 255));
    EXPECT_THAT(run_row("", {f32}, {NAN, HUGE_VAL, -HUGE_VAL}, Format{i16}), ElementsAre(0, 32767, -32768));
    EXPECT_THAT(run_row("", {f32}, {NAN, 1}, Format{u32}), ElementsAre(0, 4294967295));
    EXPECT_THAT(run_row("", {f32}, {1 + 0x1p-11, 1 + 0x3p-11, 65520, 0x3p-25}, Format{f16}),
                ElementsAre(1, 1 + 0x1p-9, HUGE_VAL, 0x1p-23));
}

TEST(Steps, DivideByWhiteToTheLastBit) {
    std::vector<double> codes(65536);
    std::iota(codes.begin(), codes.end(), 0);
    // The first gain gives subnormal results, the next two normal ones, and the last some infinite ones.
    for (const float gain : {0x1p-140F, -1.0F, 0.3F, 0x1p113F}) {
        const std::vector<double> results =
            run_row(fmt::format("exposure({})", double{gain}), {u16}, codes, Format{f32});
        for (const double code : codes) {
            const double exact = static_cast<float>(code) * gain / 65535;
            ASSERT_EQ(std::bit_cast<std::uint64_t>(results[static_cast<std::size_t>(code)]),
                      std::bit_cast<std::uint64_t>(exact))
                << code << " times " << gain;
        }
    }
}

TEST(Steps, SpreadNanAndRankZeros) {
    for (const char* text :
         {"clamp()", "threshold(0.5)", "gamma(2)", "abs()", "transfer(pq, linear)", "transfer(linear, pq)",
          "transfer(hlg, linear)", "transfer(linear, hlg)", "transfer(srgb, bt709)"}) {
        EXPECT_THAT(run_row(text, {f32}, {NAN}), ElementsAre(IsNan())) << text;
    }
    EXPECT_FALSE(std::signbit(run_row("clamp()", {f32}, {-0.0})[0]));
    EXPECT_TRUE(std::signbit(run_row("clamp(-1, 0)", {f32}, {-0.0})[0]));
    EXPECT_THAT(run_row("gamma(2)", {f32}, {-4, 0, HUGE_VAL, 0x1p-140}),
                ElementsAre(-2, 0, HUGE_VAL, 0x1p-70));
    EXPECT_THAT(run_row("gamma(0.5)", {f32}, {0x1p-70, 0x1p-80, 0x1p70}), ElementsAre(0x1p-140, 0, HUGE_VAL));
}

TEST(Steps, MatchTheStandardsReferenceLevels) {
    // 100 and 1,000 cd/m2 in PQ, HLG's reference white, and 18% grey.
    EXPECT_THAT(run_row("transfer(linear, pq)", {f32}, {0.01, 0.1, 1}),
                ElementsAre(DoubleNear(0.508078, 2e-6), DoubleNear(0.751827, 2e-6), 1));
    EXPECT_THAT(run_row("transfer(hlg, linear)", {f32}, {0.75, -0.5}),
                ElementsAre(DoubleNear(0.264963, 2e-6), DoubleNear(-1.0 / 12, 1e-7)));
    EXPECT_THAT(run_row("transfer(linear, srgb)", {f32}, {0.18, 1}),
                ElementsAre(DoubleNear(0.461356, 2e-6), 1));
    EXPECT_THAT(run_row("transfer(linear, bt709)", {f32}, {0.18}), ElementsAre(DoubleNear(0.409008, 2e-6)));
}

TEST(Steps, MatchTheStandardsCurvesInBothDirections) {
    // Pairs of signal and linear light, on each piece of each curve. PQ's are at 0.1, 92.2457 and 203 cd/m2.
    const std::tuple<std::string, double, double> points[] = {
        {"srgb", 0.02584, 0.002},  {"srgb", 0.5, 0.2140411},
        {"bt709", 0.045, 0.01},    {"bt709", 0.5, 0.2595894},
        {"pq", 0.0623369, 1e-5},   {"pq", 0.5, 0.00922457},
        {"pq", 0.5806889, 0.0203}, {"hlg", 0.3, 0.03},
        {"hlg", 0.8716435, 0.5},   {"hlg", 1, 1}};
    for (const auto& [curve, signal, light] : points) {
        EXPECT_NEAR(run_row("transfer(" + curve + ", linear)", {f32}, {signal})[0], light, 1e-5 * light)
            << curve;
        EXPECT_NEAR(run_row("transfer(linear, " + curve + ")", {f32}, {light})[0], signal, 1e-5 * signal)
            << curve;
    }
}

TEST(Steps, LeaveAlphaAlone) {
    EXPECT_THAT(run_row("exposure(1.5)", rgba, {200, 100, 50, 128}), ElementsAre(255, 150, 75, 128));
    EXPECT_THAT(run_row("exposure(2)", Format::named("argb"), {9, 1, 2, 3}), ElementsAre(9, 2, 4, 6));
    EXPECT_THAT(run_row("exposure(2)", {u8, 5, Alpha::straight, 3}, {1, 2, 3, 4, 5}),
                ElementsAre(2, 4, 6, 4, 10));
    EXPECT_THAT(run_row("exposure(2)", {u8, 4}, {1, 2, 3, 4}), ElementsAre(2, 4, 6, 8));
    EXPECT_THAT(run_row("exposure(2)", {u32, 2, Alpha::straight}, {1, 4000000001}),
                ElementsAre(2, 4000000001));
}

TEST(Steps, TreatPremultipliedColourAsStraight) {
    EXPECT_THAT(run_row("invert()", premultiplied, {10, 20, 100, 100, 7, 8, 9, 0}),
                ElementsAre(90, 80, 0, 100, 7, 8, 9, 0));
    EXPECT_THAT(run_row("exposure(1.5)", premultiplied, {1, 3, 5, 77, 7, 8, 9, 0}),
                ElementsAre(2, 4, 8, 77, 7, 8, 9, 0));
    EXPECT_THAT(run_row("threshold(0.5)", premultiplied, {40, 60, 0, 100}), ElementsAre(0, 100, 0, 100));
    EXPECT_THAT(run_row("", rgba, {255, 100, 0, 51}, premultiplied), ElementsAre(51, 20, 0, 51));
    EXPECT_THAT(run_row("", premultiplied, {51, 20, 0, 51, 1, 1, 1, 0}, rgba),
                ElementsAre(255, 100, 0, 51, 0, 0, 0, 0));
}

TEST(Steps, GrayKeepsTheOtherChannels) {
    EXPECT_THAT(run_row("gray()", rgb, {255, 0, 0, 0, 255, 0, 0, 0, 255}), ElementsAre(76, 150, 29));
    EXPECT_THAT(run_row("gray()", Format::named("bgra"), {0, 0, 255, 9}), ElementsAre(76, 9));
    EXPECT_THAT(run_row("gray(mean)", {u8, 5}, {3, 6, 9, 1, 2}), ElementsAre(6, 1, 2));
    EXPECT_THAT(run_row("gray()", {u8, 2, Alpha::straight}, {3, 6}), ElementsAre(3, 6));
    EXPECT_THAT(run_row("gray(mean) | channels([1])", {u8, 5, Alpha::straight, 3}, {1, 1, 1, 4, 5}),
                ElementsAre(4));
}

TEST(Steps, ChannelsCopyExactlyAndCarryAlpha) {
    EXPECT_THAT(run_row("channels([1, 0, 1])", {f64, 2}, {0.1, 1e300}), ElementsAre(1e300, 0.1, 1e300));
    EXPECT_THAT(run_row("channels([1, 0])", {i32, 2}, {16777217, -2147483647}),
                ElementsAre(-2147483647, 16777217));
    EXPECT_THAT(run_row("channels([3, 2, 1, 0]) | exposure(2)", rgba, {1, 2, 3, 4}), ElementsAre(4, 6, 4, 2));
    EXPECT_THAT(run_row("channels([3, 2, 1, 0])", rgba, {1, 2, 3, 4}, rgba), ElementsAre(4, 3, 2, 1));
    EXPECT_THAT(run_row("channels([3]) | exposure(2)", rgba, {1, 2, 3, 4}), ElementsAre(8));
    EXPECT_EQ(Pipeline("channels([2, 1, 0])").output_format(rgba), rgb);
    EXPECT_EQ(Pipeline("channels([2, 1, 0, 3])").output_format(rgba), rgba);
}

TEST(Steps, FitTheOutputsChannels) {
    EXPECT_THAT(run_row("", rgb, {1, 2, 3}, Format::named("bgra")), ElementsAre(3, 2, 1, 255));
    EXPECT_THAT(run_row("", Format::named("argb"), {9, 1, 2, 3}, Format::named("bgr24")),
                ElementsAre(3, 2, 1));
    EXPECT_THAT(run_row("", {u8}, {1}, Format::named("rgba64")), ElementsAre(257, 257, 257, 65535));
    EXPECT_THAT(
        [] {
            run_row("", rgb, {1, 2, 3}, Format{u8});
        },
        fails_with<UsageError>("end it with gray()"));
    EXPECT_THAT(Pipeline().warnings(rgba, rgb), ElementsAre(testing::HasSubstr("alpha is dropped")));
    EXPECT_THAT(Pipeline("abs()").warnings({f64}, {f64}), ElementsAre(testing::HasSubstr("float32")));
    EXPECT_THAT(Pipeline("channels([0])").warnings({f64}, {f64}), ElementsAre());
}

TEST(Steps, RefuseImagesThatDoNotSuitThem) {
    const auto on_rgba = [](const char* text) { return [text] { Pipeline(text).output_format(rgba); }; };
    EXPECT_THAT(on_rgba("abs() | channels([4])"),
                fails_with<UsageError>("step 2, channels: there is no channel 4"));
    EXPECT_THAT(on_rgba("linear([1, 1, 1, 1])"),
                fails_with<UsageError>("4 values, but the image has 3 colour"));
    EXPECT_THAT(on_rgba("color_matrix([[1, 1]])"), fails_with<UsageError>("2 values"));
    EXPECT_THAT(on_rgba("linear(1, 3e38)"), fails_with<UsageError>("beyond the range of float32"));
}

}  // namespace
