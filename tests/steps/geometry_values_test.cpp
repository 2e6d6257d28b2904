// Resize, crop, flip and rotate on inputs whose results can be worked out by hand.
#include <cmath>
#include <cstring>

#include "support/errors.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;
using testing::ElementsAre;
using testing::IsNan;

TEST(Geometry, MovesPixels) {
    const TestImage input = TestImage::of({u8}, {1, 2, 3, 4, 5, 6}, 2);
    const std::tuple<const char*, Size, std::vector<double>> cases[] = {
        {"flip(horizontal)", {3, 2}, {3, 2, 1, 6, 5, 4}},
        {"flip(vertical)", {3, 2}, {4, 5, 6, 1, 2, 3}},
        {"rotate(90)", {2, 3}, {4, 1, 5, 2, 6, 3}},
        {"rotate(180)", {3, 2}, {6, 5, 4, 3, 2, 1}},
        {"rotate(270)", {2, 3}, {3, 6, 2, 5, 1, 4}},
        {"crop(1, 1, 2, 1)", {2, 1}, {5, 6}},
        {"rotate(90) | crop(1, 1, 1, 2)", {1, 2}, {2, 3}},
        // A filter after a crop has its border at the crop.
        {"crop(0, 0, 2, 1) | dilate(3)", {2, 1}, {2, 2}},
        {"dilate(3) | crop(0, 0, 2, 1)", {2, 1}, {5, 6}},
    };
    for (const auto& [text, size, samples] : cases) {
        const TestImage output = run_on_cpu(text, input);
        EXPECT_EQ(output.size(), size) << text;
        EXPECT_EQ(output.samples(), samples) << text;
    }
}

/// Copies the bytes of each pixel of `input` to the position that the oracle moves it to.
TestImage moved_bit_for_bit(const TestImage& input, const std::vector<oracle::Step>& steps) {
    oracle::Image places{static_cast<int>(input.size().width), static_cast<int>(input.size().height), {}};
    for (int n = 0; n < input.pixels(); ++n) places.pixels.push_back({{static_cast<double>(n)}});
    for (const oracle::Step& step : steps) step.apply(places);
    TestImage moved(places.width, places.height, input.format());
    for (int n = 0; n < moved.pixels(); ++n) {
        for (int channel = 0; channel < input.format().channels; ++channel) {
            std::memcpy(&moved.bytes[moved.offset_of(n, channel)],
                        &input.bytes[input.offset_of(std::lround(places.pixels[n].colors[0]), channel)],
                        size_of(input.format().type));
        }
    }
    return moved;
}

TEST(Geometry, CopiesEveryBitOfEveryType) {
    const std::vector<oracle::Step> chains[] = {
        {},
        {oracle::crop(2, 1, 17, 3)},
        {oracle::flip("horizontal")},
        {oracle::rotate(90)},
        {oracle::resize(7, 11, "nearest")},
        {oracle::rotate(270), oracle::resize(9, 30, "nearest"), oracle::flip("vertical"),
         oracle::crop(1, 2, 7, 25)},
    };
    Random random(1);
    for (const SampleType type : {u8, i8, u16, i16, u32, i32, f16, f32, f64}) {
        for (const Format& format :
             {Format{type}, Format{type, 4, Alpha::straight, 0, ChannelOrder::bgr},
              Format{.type = type, .channels = 5, .alpha = Alpha::premultiplied, .planar = true}}) {
            TestImage input(21, 5, format, random_buffer_layout(random));
            input.fill_random_bits(random);
            for (const std::vector<oracle::Step>& steps : chains) {
                const std::string text = oracle::text_of(steps);
                EXPECT_TRUE(run_on_cpu(text, input).has_bytes_of(moved_bit_for_bit(input, steps)))
                    << text << " on " << to_string(format);
                EXPECT_THAT(Pipeline(text).warnings(format, format), ElementsAre());
            }
        }
    }
    EXPECT_THAT(Pipeline("resize(2, 2)").warnings({f64}, {f64}), ElementsAre(testing::HasSubstr("float32")));
}

TEST(Resize, SamplesAtPixelCentres) {
    EXPECT_THAT(run_row("resize(3, 1, nearest)", {u8}, {0, 1, 2, 3, 4, 5, 6, 7, 8}), ElementsAre(1, 4, 7));
    EXPECT_THAT(run_row("resize(2, 1, nearest)", {u8}, {0, 1, 2, 3}), ElementsAre(1, 3));
    EXPECT_THAT(run_row("resize(5, 1, nearest)", {u8}, {0, 1}), ElementsAre(0, 0, 1, 1, 1));
    EXPECT_THAT(run_row("resize(4, 1, linear)", {u8}, {0, 100}), ElementsAre(0, 25, 75, 100));
}

TEST(Resize, HasTheWeightsOfItsFilter) {
    EXPECT_THAT(run_row("resize(2, 1, area)", {u8}, {30, 60, 120}), ElementsAre(40, 100));
    EXPECT_THAT(run_row("resize(3, 1, area)", {u8}, {30, 60}), ElementsAre(30, 45, 60));
    // The first of the weights 1, 3, 3, 1 falls outside the image.
    EXPECT_THAT(run_row("resize(2, 1, linear)", {u8}, {70, 0, 140, 0}), ElementsAre(50, 60));
    // Catmull-Rom at 1/4, 3/4, 5/4 and 7/4.
    EXPECT_THAT(run_row("resize(14, 1, cubic)", {f32}, {0, 0, 0, 128, 0, 0, 0}),
                ElementsAre(0, 0, 0, -3, -9, 29, 111, 111, 29, -9, -3, 0, 0, 0));
}

TEST(Resize, DoesNotAlias) {
    std::vector<double> stripes(384);
    for (std::size_t n = 1; n < stripes.size(); n += 2) stripes[n] = 255;
    EXPECT_THAT(run_row("resize(128, 1, linear)", {u8}, stripes),
                testing::Each(testing::AllOf(testing::Ge(113), testing::Le(142))));
}

TEST(Resize, WeightsColourByAlpha) {
    const Format straight = Format::named("rgba");
    EXPECT_THAT(run_row("resize(1, 1, area)", straight, {255, 255, 255, 255, 0, 0, 0, 0}),
                ElementsAre(255, 255, 255, 128));
    EXPECT_THAT(run_row("resize(1, 1, area)", {u8, 2, Alpha::premultiplied}, {200, 200, 0, 0}),
                ElementsAre(100, 100));
    EXPECT_THAT(run_row("resize(1, 1, area)", {u8, 2}, {200, 200, 0, 0}), ElementsAre(100, 100));
    EXPECT_THAT(run_row("resize(1, 1)", straight, {9, 9, 9, 0, 7, 7, 7, 0}), ElementsAre(0, 0, 0, 0));
    // The filter's negative lobe takes alpha below 0.
    const std::vector<double> lobe =
        run_row("resize(6, 1, cubic)", {f32, 2, Alpha::straight}, {1, 0, 1, 0, 1, 1});
    EXPECT_EQ(lobe[4], 0);
    EXPECT_LT(lobe[5], 0);
}

TEST(Resize, SpreadsNanOnlyUnderItsWeights) {
    EXPECT_THAT(run_row("resize(2, 1, area)", {f32}, {1, 3, NAN, 5}), ElementsAre(2, IsNan()));
    EXPECT_THAT(run_row("resize(3, 1)", {f32}, {1, NAN, HUGE_VAL}), ElementsAre(1, IsNan(), HUGE_VAL));
    EXPECT_THAT(run_row("resize(6, 1, linear)", {f32}, {1, NAN}),
                ElementsAre(1, 1, IsNan(), IsNan(), IsNan(), IsNan()));
}

TEST(Resize, RefusesAnImpossibleSizeBetweenSteps) {
    EXPECT_THAT(
        [] {
            run_row("resize(1000000000, 1) | crop(0, 0, 1, 1)", {u8, 3}, {1, 2, 3});
        },
        fails_with<UsageError>("1000000000x1 is not a possible size"));
}

TEST(Resize, KeepsAFlatImageFlat) {
    const TestImage input = TestImage::of({u16}, std::vector<double>(37 * 23, 65534), 23);
    for (const char* filter : {"lanczos", "cubic", "linear", "area"}) {
        for (const oracle::Step& step : {oracle::resize(100, 3, filter), oracle::resize(1, 24, filter)})
            EXPECT_THAT(run_on_cpu(step.text, input).samples(), testing::Each(65534)) << step.text;
    }
}

}  // namespace
