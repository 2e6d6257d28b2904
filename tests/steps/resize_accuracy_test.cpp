// Resize against the float64 oracle, at the sizes where a special path or a long sum could go wrong.
#include <cmath>

#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;

constexpr std::array weighted_filters = {"lanczos", "cubic", "linear", "area"};

/// Checks the resize of one channel. It avoids oracle::Image, which is slow at these sizes.
testing::AssertionResult resizes_within(double tolerance, const TestImage& input,
                                        const oracle::Numbers& samples, Size size,
                                        const std::string& filter) {
    const oracle::Step step = oracle::resize(size.width, size.height, filter);
    const oracle::Numbers expected = oracle::resized(samples, input.size(), size, filter);
    const oracle::Numbers actual = run_on_cpu(step.text, input).samples();
    const double white = oracle::FormatLayout(input.format()).white();
    for (std::size_t n = 0; n < expected.size(); ++n) {
        if (std::abs(actual[n] - std::clamp(expected[n], 0.0, white)) <= tolerance) continue;
        return testing::AssertionFailure()
               << step.text << ": sample " << n << " is " << actual[n] << ", not " << expected[n];
    }
    return testing::AssertionSuccess();
}

TEST(ResizeAccuracy, AtWholeRatiosAndBesideThem) {
    Random random(1);
    TestImage frame(1280, 960, {u8});
    frame.fill_random_bits(random);
    const oracle::Numbers samples = frame.samples();
    EXPECT_TRUE(resizes_within(0.51, frame, samples, {320, 240}, "area"));
    EXPECT_TRUE(resizes_within(0.51, frame, samples, {300, 225}, "linear"));
    EXPECT_TRUE(resizes_within(0.51, frame, samples, {301, 227}, "lanczos"));

    for (const auto& [from, to] :
         {std::pair{1280, 640}, {1280, 320}, {1280, 300}, {1280, 301}, {1080, 224}, {224, 448}}) {
        for (const bool down : {false, true}) {
            TestImage strip(down ? 5 : from, down ? from : 5, {u16});
            strip.fill_random_bits(random);
            for (const char* filter : weighted_filters)
                EXPECT_TRUE(
                    resizes_within(1, strip, strip.samples(), down ? Size{3, to} : Size{to, 3}, filter));
        }
    }
}

TEST(ResizeAccuracy, OfLongSums) {
    Random random(2);
    for (const Size size : {Size{40000, 1}, Size{1, 40000}, Size{128, 128}, Size{129, 130}}) {
        // Nearly equal terms round the same way, so that their errors add up.
        oracle::Numbers samples(size.width * size.height);
        for (double& sample : samples) sample = random() % 50 == 0 ? 65000 : 65533;
        const TestImage input = TestImage::of({u16}, samples, static_cast<int>(size.height));
        for (const char* filter : weighted_filters) {
            EXPECT_TRUE(resizes_within(1, input, samples, {1, 1}, filter));
            EXPECT_TRUE(resizes_within(1, input, samples, {3, 2}, filter));
        }
    }
}

TEST(ResizeAccuracy, FromAWideStripToATallOne) {
    // Resizing vertically first would take 10^10 operations.
    Random random(4);
    constexpr std::int64_t side = 100000;
    TestImage strip(side, 2, {u16});
    strip.fill_random_bits(random);
    for (const char* filter : {"lanczos", "area"}) {
        const oracle::Numbers narrow = oracle::resized(strip.samples(), {side, 2}, {3, 2}, filter);
        EXPECT_THAT(
            run_on_cpu(oracle::resize(3, side, filter).text, strip).samples(),
            testing::Pointwise(testing::DoubleNear(1), oracle::resized(narrow, {3, 2}, {3, side}, filter)));
    }
}

TEST(ResizeAccuracy, FromATallStripToAWideOne) {
    Random random(5);
    constexpr std::int64_t side = 100000;
    TestImage strip(2, side, {u16});
    strip.fill_random_bits(random);
    for (const char* filter : {"lanczos", "area"}) {
        const oracle::Numbers low = oracle::resized(strip.samples(), {2, side}, {2, 3}, filter);
        EXPECT_THAT(
            run_on_cpu(oracle::resize(side, 3, filter).text, strip).samples(),
            testing::Pointwise(testing::DoubleNear(1), oracle::resized(low, {2, 3}, {side, 3}, filter)));
    }
}

TEST(ResizeAccuracy, AfterAFilterThatDoublesTheMostChannels) {
    Random random(6);
    TestImage input(5, 4, {u8, max_channels});
    input.fill_random_bits(random);
    // An amount of 0 changes nothing, but the chain still carries the blurred channels beside the original
    // ones.
    const oracle::Step step = oracle::resize(3, 2, "linear");
    EXPECT_TRUE(matches_oracle({step}, input, run_on_cpu("unsharp(1, 0) | " + step.text, input)));
}

TEST(ResizeAccuracy, BetweenAllSmallSizes) {
    Random random(3);
    for (int from = 1; from <= 9; ++from) {
        TestImage input(from, 10 - from, {f32});
        input.fill_random(random);
        for (const int to : {1, 2, 3, 4, 5, 6, 7, 8, 9, 27, 301}) {
            for (const char* filter : {"lanczos", "cubic", "linear", "area", "nearest"}) {
                const oracle::Step step = oracle::resize(to, 1 + to * 4 % 9, filter);
                EXPECT_TRUE(matches_oracle({step}, input, run_on_cpu(step.text, input)))
                    << step.text << " from " << from;
            }
        }
    }
}

TEST(ResizeAccuracy, NearestIsExactWhereFloatsAreNot) {
    constexpr std::int64_t from = 100003;
    constexpr std::int64_t to = 70001;
    oracle::Numbers ramp(from);
    oracle::Numbers expected(to);
    for (std::int64_t n = 0; n < from; ++n) ramp[n] = static_cast<double>(n);
    for (std::int64_t n = 0; n < to; ++n) expected[n] = ramp[(2 * n + 1) * from / (2 * to)];
    EXPECT_TRUE(run_row("resize(70001, 1, nearest)", {u32}, ramp) == expected);
}

}  // namespace
