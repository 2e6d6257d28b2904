// Tests of the test helpers: a TestImage must notice every wrong byte, and random scenarios must be valid.
#include "runtime/tasks.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

TEST(Canvas, ShowsAnyChangedByte) {
    Random random(1);
    for (const std::string& name : oracle::packed_format_names()) {
        Canvas canvas(3, 3, Format::named(name), random_placement(random));
        canvas.fill_plausibly(random);
        EXPECT_TRUE(
            Canvas::of(canvas.format(), canvas.samples(), 3, random_placement(random)).has_bytes_of(canvas));
        for (std::size_t n = 0; n < canvas.bytes.size(); ++n) {
            Canvas changed = canvas;
            changed.bytes[n] ^= static_cast<std::byte>(1 << n % 8);
            EXPECT_FALSE(changed.has_bytes_of(canvas)) << name << ", byte " << n;
        }
    }
}

TEST(SizedScenario, GivesSizesAndViewsThatThePipelineAccepts) {
    for (int seed = 0; seed < rounds(100); ++seed) {
        Random random(seed);
        const SizedScenario scenario =
            seed % 2 == 0 ? random_format_scenario(random, {9, 5}) : random_reshape_scenario(random, {20, 9});
        SCOPED_TRACE(scenario.describe());
        const Pipeline pipeline(oracle::text_of(scenario.steps));
        EXPECT_EQ(pipeline.output_size(scenario.input_size), scenario.output_size);
        EXPECT_NO_THROW(pipeline.warnings(scenario.input, scenario.output));
        const Canvas input = scenario.input_canvas(random);
        EXPECT_NO_THROW(
            checked_task(input.view(), scenario.output_canvas(random).view(), scenario.output_size));
    }
}

}  // namespace
