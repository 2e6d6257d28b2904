// Levels and result types through the C++ API, whose formats may have any white.
#include <gmock/gmock.h>

#include "support/errors.hpp"
#include "support/test_image.hpp"

namespace {

using pixweld::Format;
using pixweld::Pipeline;
using support::run_row;
using testing::ElementsAre;
using enum pixweld::SampleType;

TEST(Levels, AreRelativeToTheWhiteOfTheFormat) {
    const char* const text = "threshold(127, units=stored)";
    EXPECT_THAT(run_row(text, {.type = u16, .bits = 10}, {127, 128}), ElementsAre(0, 1023));
    EXPECT_THAT(run_row(text, {.type = f32, .white = 255}, {127, 128}), ElementsAre(0, 255));
    // If white is 1, fractions equal stored values, and a sample may still be anywhere in its type's range.
    EXPECT_THAT(run_row("threshold(127)", {.type = u16, .white = 1}, {127, 128}), ElementsAre(0, 1));
    EXPECT_THAT([] { Pipeline("threshold(127)").warnings({u16}, {f32}); },
                support::fails_with<pixweld::UsageError>("threshold(127, units='stored')"));
}

TEST(Levels, NormalizeGivesFloatsInTheLayoutOfItsInput) {
    const Pipeline normalize("normalize(0.5, 0.25) | flip(vertical)");
    EXPECT_EQ(normalize.output_format(Format::named("rgbp")), Format::named("rgbpf32"));
    EXPECT_EQ(normalize.output_format({.type = u16, .bits = 12}), Format{f32});
    for (const char* name : {"p010", "rgb0"})
        EXPECT_EQ(normalize.output_format(Format::named(name)), (Format{f32, 3})) << name;
}

}  // namespace
