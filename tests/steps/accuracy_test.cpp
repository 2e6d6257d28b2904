// Checks the accuracy that the manual states, against the float64 oracle.
#include <cmath>
#include <numeric>

#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;

std::vector<oracle::Step> curves() {
    std::vector<oracle::Step> all = {oracle::gamma(2.2), oracle::gamma(0.2), oracle::gamma(10)};
    for (const char* curve : {"srgb", "bt709", "pq", "hlg"}) {
        all.push_back(oracle::transfer(curve, "linear"));
        all.push_back(oracle::transfer("linear", curve));
    }
    all.push_back(oracle::transfer("srgb", "pq"));
    all.push_back(oracle::transfer("pq", "hlg"));
    return all;
}

void expect_accurate(const oracle::Step& step, const TestImage& input, SampleType type) {
    TestImage output(input.pixels(), 1, {type});
    Pipeline(step.text).run(input.view(), output.view());
    EXPECT_TRUE(matches_oracle({step}, input, output)) << step.text << " to " << to_string(type);
}

/// Clamps the input of each hlg curve. It grows exponentially, so after a filter with some gain it would
/// overflow float32.
std::vector<oracle::Step> within_float32(const std::vector<oracle::Step>& steps) {
    std::vector<oracle::Step> bounded;
    for (const oracle::Step& step : steps) {
        if (step.text.starts_with("transfer(hlg")) bounded.push_back(oracle::clamp(-2, 2));
        bounded.push_back(step);
    }
    return bounded;
}

TEST(Accuracy, CurvesOverAllCodeValues) {
    std::vector<double> codes(256);
    std::iota(codes.begin(), codes.end(), 0);
    const TestImage bytes = TestImage::of({u8}, codes);
    codes.clear();
    for (int code = 65535; code >= 0; code -= std::max(1, 15 / rounds(1))) codes.push_back(code);
    const TestImage words = TestImage::of({u16}, codes);
    for (const oracle::Step& step : curves()) {
        expect_accurate(step, bytes, u8);
        expect_accurate(step, words, u16);
        expect_accurate(step, words, f32);
    }
}

TEST(Accuracy, GammaAtEveryMagnitude) {
    Random random(3);
    for (int exponent = -148; exponent < 127; exponent += 3) {
        std::vector<double> values(16);
        for (double& value : values)
            value = std::ldexp(std::uniform_real_distribution(-2.0, 2.0)(random), exponent);
        for (const double g : {1.2, 2.2, 7.0})
            expect_accurate(oracle::gamma(g), TestImage::of({f32}, values), f32);
    }
}

void expect_accurate(const Scenario& scenario, std::int64_t width, std::int64_t height, int seed,
                     Random& random, ComparisonCounts& counts) {
    TestImage input(width, height, scenario.input, random_buffer_layout(random));
    TestImage output(width, height, scenario.output, random_buffer_layout(random));
    input.fill_random(random);
    Pipeline(oracle::text_of(scenario.steps)).run(input.view(), output.view());
    EXPECT_TRUE(matches_oracle(scenario.steps, input, output, &counts))
        << "seed " << seed << ": " << scenario.describe();
}

TEST(Accuracy, RandomPipelinesFormatsAndLayouts) {
    ComparisonCounts counts;
    for (int seed = 0; seed < rounds(400); ++seed) {
        Random random(seed);
        const Scenario scenario = random_scenario(random);
        const auto width = static_cast<std::int64_t>(40 + random() % 60);
        const auto height = static_cast<std::int64_t>(1 + random() % 3);
        expect_accurate(scenario, width, height, seed, random, counts);
    }
    EXPECT_LT(counts.excused * 200, counts.compared);
}

TEST(Accuracy, RandomFilterChainsFromOnePixelUp) {
    ComparisonCounts counts;
    for (int seed = 0; seed < rounds(400); ++seed) {
        Random random(seed);
        Scenario scenario = random_filter_scenario(random);
        scenario.steps = within_float32(scenario.steps);
        const auto side = [&](int most) {
            return static_cast<int>(1 + random() % (random() % 3 == 0 ? 3 : most));
        };
        const int width = side(scenario.input.channels > 8 ? 12 : 40);
        const int height = side(12);
        expect_accurate(scenario, width, height, seed, random, counts);
    }
    EXPECT_LT(counts.excused * 200, counts.compared);
}

void expect_accurate(SizedScenario (*make_scenario)(Random&, Size), Size largest, int count) {
    ComparisonCounts counts;
    for (int seed = 0; seed < count; ++seed) {
        Random random(seed);
        SizedScenario scenario = make_scenario(random, largest);
        scenario.steps = within_float32(scenario.steps);
        // Clamp first, as random YUV lies far outside a transfer curve's range. It also keeps a lone transfer
        // from pq to pq, which does nothing, from becoming an exact repack.
        if (scenario.input.is_yuv() && oracle::text_of(scenario.steps).find("transfer") != std::string::npos)
            scenario.steps.insert(scenario.steps.begin(), oracle::clamp(-0.25, 1.25));
        const TestImage input = scenario.random_input(random, false);
        TestImage output = scenario.blank_output(random);
        Pipeline(oracle::text_of(scenario.steps)).run(input.view(), output.view());
        EXPECT_TRUE(matches_oracle(scenario.steps, input, output, &counts))
            << "seed " << seed << ": " << scenario.describe();
    }
    EXPECT_LT(counts.excused * 200, counts.compared);
}

TEST(Accuracy, RandomPairingsOfMemoryFormats) {
    expect_accurate(random_format_scenario, {56, 7}, rounds(300));
}

TEST(Accuracy, RandomGeometryAmongOtherSteps) {
    expect_accurate(random_geometry_scenario, {28, 16}, rounds(300));
}

TEST(Accuracy, FusingGeometryChangesNoBit) {
    for (int seed = 0; seed < rounds(100); ++seed) {
        Random random(seed);
        SizedScenario scenario = random_geometry_scenario(random, {28, 16});
        if (scenario.input.packing != nullptr) continue;
        scenario.input.type = f32;
        scenario.input.bits = 0;
        const TestImage input = scenario.random_input(random);
        TestImage unfused = input;
        for (const oracle::Step& step : scenario.steps) unfused = run_on_cpu(step.text, unfused);
        EXPECT_TRUE(
            run_on_cpu(oracle::text_of(scenario.steps), input, unfused.format()).has_bytes_of(unfused))
            << "seed " << seed << ": " << scenario.describe();
    }
}

TEST(Accuracy, FusingChangesNoBit) {
    for (int seed = 0; seed < rounds(150); ++seed) {
        for (const auto make_scenario : {random_scenario, random_filter_scenario}) {
            Random random(seed);
            Scenario scenario = make_scenario(random);
            scenario.input.type = f32;
            TestImage input(35, 2 + seed % 4, scenario.input);
            input.fill_random(random);
            TestImage unfused = input;
            for (const oracle::Step& step : scenario.steps) unfused = run_on_cpu(step.text, unfused);
            EXPECT_TRUE(
                run_on_cpu(oracle::text_of(scenario.steps), input, unfused.format()).has_bytes_of(unfused))
                << scenario.describe();
        }
    }
}

}  // namespace
