// Tests of the test helpers: a TestImage must notice every wrong byte, and random scenarios must be valid.
#include "runtime/tasks.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

TEST(TestImage, ShowsAnyChangedByte) {
    Random random(1);
    for (const std::string& name : oracle::packed_format_names()) {
        TestImage test_image(3, 3, Format::named(name), random_buffer_layout(random));
        test_image.fill_random(random);
        EXPECT_TRUE(TestImage::of(test_image.format(), test_image.samples(), 3, random_buffer_layout(random))
                        .has_bytes_of(test_image));
        for (std::size_t n = 0; n < test_image.bytes.size(); ++n) {
            TestImage changed = test_image;
            changed.bytes[n] ^= static_cast<std::byte>(1 << n % 8);
            EXPECT_FALSE(changed.has_bytes_of(test_image)) << name << ", byte " << n;
        }
    }
}

TEST(SizedScenario, GivesSizesAndViewsThatThePipelineAccepts) {
    for (int seed = 0; seed < rounds(100); ++seed) {
        Random random(seed);
        const SizedScenario scenario = seed % 2 == 0 ? random_format_scenario(random, {9, 5})
                                                     : random_geometry_scenario(random, {20, 9});
        SCOPED_TRACE(scenario.describe());
        const Pipeline pipeline(oracle::text_of(scenario.steps));
        EXPECT_EQ(pipeline.output_size(scenario.input_size), scenario.output_size);
        EXPECT_NO_THROW(pipeline.warnings(scenario.input, scenario.output));
        const TestImage input = scenario.random_input(random);
        EXPECT_NO_THROW(
            checked_task(input.view(), scenario.blank_output(random).view(), scenario.output_size));
    }
}

}  // namespace
