// Checks filters against results that were worked out by hand, and checks the samples that they must not
// change.
#include <gmock/gmock.h>

#include <cmath>

#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;
using testing::ElementsAre;
using testing::IsNan;

const Format straight_rgba = Format::named("rgba");

std::vector<double> run_on_dot(const std::string& pipeline, int size) {
    std::vector<double> dot(static_cast<std::size_t>(size) * size);
    dot[dot.size() / 2] = 1;
    return run_on_cpu(pipeline, TestImage::of({f32}, dot, size)).samples();
}

TEST(Filters, ConvolveStampsItsKernelAndCorrelateRotatesIt) {
    const std::string kernel = "([[1, 2, 3], [4, 5, 6], [7, 8, 9]])";
    EXPECT_THAT(run_on_dot("convolve" + kernel, 3), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
    EXPECT_THAT(run_on_dot("correlate" + kernel, 3), ElementsAre(9, 8, 7, 6, 5, 4, 3, 2, 1));
}

TEST(Filters, CentreAnEvenKernelJustPastItsMiddle) {
    const std::vector<double> line = {-1, 2, 3, -2, 0, 1, 2};
    const auto expected = ElementsAre(15, 5, -9, 7, 6, 7, -1);
    EXPECT_THAT(run_row("convolve([[2, 4, -1, 1]], border=constant)", {f32}, line), expected);
    EXPECT_THAT(run_on_cpu("convolve([[2], [4], [-1], [1]], border=constant)", TestImage::of({f32}, line, 7))
                    .samples(),
                expected);
    EXPECT_THAT(run_on_dot("correlate([[1, 2], [3, 4]])", 3), ElementsAre(0, 0, 0, 0, 4, 3, 0, 2, 1));
}

TEST(Filters, ExtendTheImageByEachBorder) {
    const auto four_to_the_left = [](const std::string& border) {
        return run_row("correlate([[1, 0, 0, 0, 0, 0, 0, 0, 0]], border=" + border + ")", {u8}, {1, 2, 3});
    };
    EXPECT_THAT(four_to_the_left("replicate"), ElementsAre(1, 1, 1));
    EXPECT_THAT(four_to_the_left("reflect"), ElementsAre(3, 3, 2));
    EXPECT_THAT(four_to_the_left("mirror"), ElementsAre(1, 2, 3));
    EXPECT_THAT(four_to_the_left("wrap"), ElementsAre(3, 1, 2));
    EXPECT_THAT(four_to_the_left("constant, fill=0.2"), ElementsAre(51, 51, 51));
}

TEST(Filters, ExtendTheirOwnInputAndNotTheImage) {
    EXPECT_THAT(run_row("invert() | erode(3, border=constant)", {u8}, {5}), ElementsAre(0));
    // These two shifts would cancel if the image were extended only once.
    EXPECT_THAT(run_row("correlate([[0, 0, 1]]) | correlate([[1, 0, 0]])", {u8}, {1, 2, 3}),
                ElementsAre(2, 2, 3));
}

TEST(Filters, HaveTheStatedShapes) {
    EXPECT_THAT(run_on_dot("dilate(3, cross)", 3), ElementsAre(0, 1, 0, 1, 1, 1, 0, 1, 0));
    EXPECT_THAT(run_on_dot("dilate(5, disk)", 5), testing::Contains(1).Times(21));
    EXPECT_THAT(run_on_dot("dilate(7, disk)", 7), testing::Contains(1).Times(37));
    EXPECT_THAT(run_on_dot("laplacian()", 3), ElementsAre(0, 1, 0, 1, -4, 1, 0, 1, 0));
    EXPECT_THAT(run_on_dot("sharpen(0.5)", 3), ElementsAre(0, -0.5, 0, -0.5, 3, -0.5, 0, -0.5, 0));
    EXPECT_THAT(run_row("sobel()", {u8}, {0, 0, 10, 10}), ElementsAre(0, 40, 40, 0));
}

TEST(Filters, BlurStraightAlphaWithoutAFringe) {
    const std::vector<double> red_beside_unseen_green = {255, 0, 0, 255, 0, 255, 0, 0, 0, 255, 0, 0};
    EXPECT_THAT(run_row("box(3)", straight_rgba, red_beside_unseen_green),
                ElementsAre(255, 0, 0, 170, 255, 0, 0, 85, 0, 0, 0, 0));
    // The weights are 0.274, 0.452 and 0.274.
    EXPECT_THAT(run_row("gaussian(1, radius=1)", straight_rgba, red_beside_unseen_green),
                ElementsAre(255, 0, 0, 185, 255, 0, 0, 70, 0, 0, 0, 0));
    EXPECT_THAT(run_row("box([3, 1], border=constant)", straight_rgba, {200, 100, 50, 255}),
                ElementsAre(200, 100, 50, 85));
    EXPECT_THAT(run_row("box([3, 1], border=wrap)", {f32, 2, Alpha::straight}, {1, -0.75, 1, 0, 1, 0}),
                ElementsAre(0, -0.25, 0, -0.25, 0, -0.25));
}

TEST(Filters, TakeNoUnmarkedChannelForAlpha) {
    EXPECT_THAT(run_row("box(3)", {u8, 4}, {255, 0, 0, 255, 0, 255, 0, 0}),
                ElementsAre(170, 85, 0, 170, 85, 170, 0, 85));
}

TEST(Filters, RankAlphaAsAnyChannel) {
    const Format format = {u8, 2, Alpha::straight};
    EXPECT_THAT(run_row("median(3)", format, {1, 0, 9, 30, 5, 20}), ElementsAre(1, 0, 5, 20, 5, 20));
    EXPECT_THAT(run_row("erode(3)", format, {1, 30, 9, 0}), ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(run_row("dilate(3)", format, {1, 30, 9, 0}), ElementsAre(9, 30, 9, 30));
}

TEST(Filters, PassAlphaThroughWithMoreBitsThanFloat32Has) {
    Random random(1);
    for (const SampleType type : {u32, i32, f64}) {
        for (const Format& format : {Format{type, 4, Alpha::straight}, {type, 2, Alpha::premultiplied, 0}}) {
            TestImage input(21, 4, format);
            input.fill_random_bits(random);
            const auto alphas = [&](const TestImage& test_image) {
                const std::size_t place = format.alpha_channel == 0 ? 0 : format.pixel_size() - size_of(type);
                std::vector<std::byte> bytes;
                for (std::int64_t n = 0; n < test_image.pixels(); ++n) {
                    std::copy_n(&test_image.bytes[test_image.offset_of(n) + place], size_of(type),
                                std::back_inserter(bytes));
                }
                return bytes;
            };
            for (const char* pipeline :
                 {"convolve([[1, 2]])", "correlate([[1], [2]], border=constant)", "laplacian()", "sobel()",
                  "sharpen()", "unsharp(1)", "bilateral(1, 1, 0.1)",
                  "gamma(2) | sobel() | unsharp(3, border=wrap) | invert()"}) {
                EXPECT_TRUE(alphas(run_on_cpu(pipeline, input)) == alphas(input))
                    << pipeline << " on " << to_string(format);
            }
        }
    }
}

TEST(Filters, SpreadNaNThroughTheirWindowAndNoFurther) {
    const std::vector<double> row = {1, 1, NAN, 1, 1, 1};
    for (const char* pipeline : {"box(3)", "median(3)", "erode(3)", "dilate(3)", "sharpen()",
                                 "bilateral(1, 1, 0.1)", "convolve([[1, -1, 1]])"}) {
        EXPECT_THAT(run_row(pipeline, {f32}, row), ElementsAre(1, IsNan(), IsNan(), IsNan(), 1, 1))
            << pipeline;
    }
    EXPECT_THAT(run_row("convolve([[2, 0, 1]])", {f32}, row), ElementsAre(3, IsNan(), 3, IsNan(), 3, 3));
    EXPECT_THAT(run_row("box(3)", {f32}, {1, HUGE_VAL, 1, 1}), ElementsAre(HUGE_VAL, HUGE_VAL, HUGE_VAL, 1));
}

TEST(Filters, AGaussianEndsWhereItsWeightsVanish) {
    EXPECT_THAT(run_row("gaussian(0.05, 20)", {f32}, {1, 2, HUGE_VAL, 4}),
                testing::ElementsAre(1, 2, HUGE_VAL, 4));
    EXPECT_THAT(run_row("unsharp(0.05)", {u8, 2}, {1, 2, 200, 4}), testing::ElementsAre(1, 2, 200, 4));
}

TEST(Filters, BilateralSpreadsNaNToEveryColor) {
    // The weight of a neighbour with a NaN is unknown, so any number would look plausible and be wrong.
    EXPECT_THAT(run_row("bilateral(1, 1, 0.01)", {f32, 2}, {0.1, 0.1, NAN, 0.9}), testing::Each(IsNan()));
}

TEST(Filters, BilateralIgnoresAFarOutlier) {
    EXPECT_THAT(run_row("bilateral(1, 1, 0.01)", {f32}, {0.5, -0x1p127, 0.5}),
                ElementsAre(0.5, -0x1p127, 0.5));
}

TEST(Filters, RankZerosInfinitiesAndNaNExactly) {
    constexpr std::array values = {-HUGE_VAL, -1.0, -0x1p-24, -0.0, -0.0, 0.0, 0.0, 0x1p-24, 1.0, HUGE_VAL};
    Random random(1);
    for (int round = 0; round < rounds(144); ++round) {
        const auto rank = std::array{oracle::median, oracle::erode, oracle::dilate}[round % 3];
        const oracle::Step step =
            rank(3 + round / 9 % 4 * 2, std::array{"square", "cross", "disk"}[round / 3 % 3], {});
        // Use three adjacent values at a time, so that the order of each pair decides some windows.
        const std::size_t first = random() % (values.size() - 2);
        oracle::Image image{24, 5, {}};
        std::vector<double> samples;
        for (int n = 0; n < image.width * image.height; ++n) {
            samples.push_back(values[first + (random() % 12 == 0 ? random() % 3 : n % image.width / 8)]);
            if (random() % 100 == 0) samples.back() = std::copysign(NAN, samples.back());
            image.pixels.push_back({{samples.back()}});
        }
        const Format format{std::array{f32, f16, f64}[random() % 3]};
        const TestImage output = run_on_cpu(step.text, TestImage::of(format, samples, image.height));
        step.apply(image);
        std::ranges::transform(image.pixels, samples.begin(),
                               [](const oracle::Pixel& pixel) { return pixel.colors[0]; });
        EXPECT_TRUE(output.has_bytes_of(TestImage::of(format, samples, image.height)))
            << step.text << " on " << to_string(format);
    }
}

TEST(Filters, GiveTheSortedMedianEveryTime) {
    Random random(1);
    TestImage input(40, 16, {u8});
    input.fill_random_bits(random);
    for (int size = 3; size <= 15; size += 2) {
        const oracle::Step step = oracle::median(size);
        const TestImage first = run_on_cpu(step.text, input);
        ASSERT_TRUE(matches_oracle({step}, input, first)) << step.text;
        const Pipeline pipeline(step.text);
        for (int round = 0; round < rounds(15); ++round) {
            TestImage output = input;
            pipeline.run(input.view(), output.view(), {.device = Device::cpu(), .threads = 1 + round % 4});
            ASSERT_TRUE(output.has_bytes_of(first)) << step.text;
        }
    }
}

}  // namespace
