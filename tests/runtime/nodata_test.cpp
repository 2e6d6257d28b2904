// The members of a Format that give samples their meaning: nodata, bit depth, white and CMYK.
#include <cmath>

#include "support/errors.hpp"
#include "support/test_image.hpp"

namespace {

using namespace pixweld;
using namespace support;
using Samples = std::vector<double>;

TEST(FormatMeanings, NanNodataEqualsItself) {
    const Format format{.type = SampleType::f32, .nodata = std::nan("")};
    EXPECT_EQ(Pipeline("box(3)").output_format(format), format);
    EXPECT_NE(format, Format{SampleType::f32});
}

TEST(FormatMeanings, TheOutputMustHoldNodata) {
    const Format heights{.type = SampleType::i16, .nodata = -1};
    EXPECT_THROW(run_row("invert()", heights, {1}, Format{SampleType::i16}), UsageError);
    EXPECT_THROW(run_row("", heights, {1}, Format{.nodata = -1}), UsageError);
    EXPECT_EQ(run_row("", heights, {-1, 0, 9, 300}, Format{.nodata = 0, .white = 32767}),
              (Samples{0, 1, 9, 255}));
}

TEST(FormatMeanings, MeansOfAnySizeAreClippedToValidCodes) {
    const Format floats{.type = SampleType::f32, .nodata = -1};
    for (const auto& [value, code] :
         {std::pair{0.5, 102.0}, {3e38, 255}, {HUGE_VAL, 255}, {-1e30, 1}, {NAN, 1}}) {
        EXPECT_EQ(run_row("box([3, 1])", floats, {-1, 0.3, value, -1}, Format{.nodata = 0}),
                  (Samples{0, code, code, 0}))
            << value;
    }
}

TEST(FormatMeanings, WideNodataInPlanesAndBranches) {
    const Format format{.type = SampleType::u32, .channels = 2, .planar = true, .nodata = 4294967295};
    const TestImage input = TestImage::of(format, {4294967295, 4294967294, 8, 4294967295}, 2, {.padding = 5});
    TestImage halved(1, 2, format);
    TestImage same(1, 2, format);
    const std::array branches = {Branch{Pipeline("exposure(0.5)"), halved.view()},
                                 Branch{Pipeline(), same.view()}};
    run_branches(input.view(), branches, {.device = Device::cpu()});
    EXPECT_EQ(halved.samples(), (Samples{4294967295, 2147483648, 4, 4294967295}));
    EXPECT_EQ(same.samples(), input.samples());
}

TEST(FormatMeanings, TwelveBitsHaveTheirOwnWhite) {
    const Format twelve{.type = SampleType::u16, .bits = 12};
    EXPECT_EQ(run_row("invert() | exposure(2)", twelve, {0, 4000, 4095}), (Samples{4095, 190, 0}));
    EXPECT_EQ(run_row("", twelve, {0, 1, 4095}, Format{SampleType::u16}), (Samples{0, 16, 65535}));
    EXPECT_THROW(run_row("", {.bits = 12}, {0}), UsageError);
}

TEST(FormatMeanings, StepsWorkOnOneMinusInk) {
    const Format cmyk{.channels = 4, .cmyk = true};
    EXPECT_EQ(run_row("exposure(2)", cmyk, {255, 200, 100, 250}), (Samples{255, 145, 0, 245}));
    EXPECT_EQ(run_row("channels([3])", cmyk, {1, 2, 3, 250}), Samples{5});
    EXPECT_EQ(run_row("", cmyk, {0, 255, 105, 51}, Format::named("bgr24")), (Samples{120, 0, 204}));
}

}  // namespace
