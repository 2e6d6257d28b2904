// Checks each filter alone against the float64 oracle, with no sample excused.

#include "oracle/samples.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;

std::vector<oracle::BorderSpec> borders() {
    return {{"replicate"}, {"reflect"}, {"mirror"}, {"wrap"}, {"constant", 0.25}};
}

std::vector<oracle::Step> filters(const oracle::BorderSpec& border) {
    const oracle::Kernel uneven = {{0.3, -0.1, 0, 0.2}, {0.1, 0.4, 0.25, -0.15}};
    return {oracle::convolve(uneven, border),    oracle::correlate(uneven, border),
            oracle::box(3, 7, border),           oracle::gaussian(1.3, -1, border),
            oracle::laplacian(border),           oracle::sobel(border),
            oracle::sharpen(0.7, border),        oracle::unsharp(0.9, 1.5, border),
            oracle::median(5, "square", border), oracle::erode(7, "disk", border),
            oracle::dilate(5, "cross", border),  oracle::bilateral(2, 1.5, 0.2, border)};
}

/// An image of uniform noise from `low` to `high` times white.
TestImage noise(int width, int height, const Format& format, double low = 0, double high = 1) {
    Random random(width + 100 * height);
    std::vector<double> samples(static_cast<std::size_t>(width) * height * format.channels);
    for (double& sample : samples) {
        sample = (low + (high - low) * std::uniform_real_distribution()(random)) * oracle::white(format.type);
    }
    return TestImage::of(format, samples, height);
}

void expect_accurate(const oracle::Step& step, const TestImage& input) {
    EXPECT_TRUE(matches_oracle({step}, input, run_on_cpu(step.text, input)))
        << step.text.substr(0, 100) << " on " << to_string(input.format());
}

TEST(FilterAccuracy, AtEveryBorderFromOnePixelUp) {
    for (const auto& [width, height] : {std::pair{1, 1}, {2, 1}, {1, 2}, {2, 3}, {1, 9}, {9, 1}, {19, 10}}) {
        for (const oracle::BorderSpec& border : borders()) {
            for (const oracle::Step& step : filters(border))
                expect_accurate(step, noise(width, height, {u16}));
        }
    }
}

TEST(FilterAccuracy, AtEveryTypeAndKindOfAlpha) {
    for (const SampleType type : {u8, i8, u16, i16, u32, i32, f16, f32, f64}) {
        for (const Format& format :
             {Format{type, 3}, {type, 4, Alpha::straight}, {type, 2, Alpha::premultiplied}}) {
            const TestImage input = noise(9, 5, format);
            for (const oracle::Step& step : filters({"constant", 0.25})) expect_accurate(step, input);
        }
    }
}

TEST(FilterAccuracy, OnEveryChannel) {
    for (const int channels : {17, max_channels}) {
        const TestImage input = noise(5, 3, {f32, channels}, 0.4, 0.5);
        for (const oracle::Step& step : filters({})) expect_accurate(step, input);
    }
}

TEST(FilterAccuracy, RanksOfEverySizeAndShape) {
    for (int size = 1; size <= 31; size += 2) {
        const TestImage input = noise(9, 6, {std::array{u8, f32, u16}[size / 2 % 3]});
        for (const char* shape : {"square", "cross", "disk"}) {
            for (const auto rank : {oracle::median, oracle::erode, oracle::dilate}) {
                expect_accurate(rank(size, shape, borders()[size / 2 % 5]), input);
            }
        }
    }
}

/// Checks noise and flat images. Flat ones are the hardest for long sums, as all rounding errors have the
/// same sign.
void expect_accurate_when_flat_too(const oracle::Step& step) {
    for (const SampleType type : {u16, f32}) {
        expect_accurate(step, noise(3, 2, {type}));
        for (const double level : {0.7, 0.9973}) expect_accurate(step, noise(1, 1, {type}, level, level));
    }
}

TEST(FilterAccuracy, OfTheLargestBlurs) {
    for (const oracle::BorderSpec& border : borders())
        expect_accurate_when_flat_too(oracle::box(255, 255, border));
    expect_accurate_when_flat_too(oracle::gaussian(200, -1, {"reflect"}));
    expect_accurate_when_flat_too(oracle::unsharp(200, 1, {"constant", 0.9}));
}

TEST(FilterAccuracy, OfTheLargestKernels) {
    oracle::Kernel kernel(255, oracle::Numbers(255, 1.5e-5));
    expect_accurate_when_flat_too(oracle::correlate(kernel, {"wrap"}));
    Random random(1);
    kernel.resize(254);
    for (oracle::Numbers& row : kernel) {
        for (double& weight : row) weight = static_cast<double>(random() % 40) / 1e6 - 5e-6;
    }
    expect_accurate(oracle::convolve(kernel, {"mirror"}), noise(7, 5, {u16}));
}

TEST(FilterAccuracy, OfTheLargestRanks) {
    for (const SampleType type : {u8, u16, f32}) expect_accurate(oracle::median(31), noise(33, 7, {type}));
    expect_accurate_when_flat_too(oracle::median(31, "disk", {"mirror"}));
}

TEST(FilterAccuracy, OfLargeBilaterals) {
    expect_accurate(oracle::bilateral(127, 80, 0.5, {"constant", 0.25}), noise(3, 2, {f32}));
    expect_accurate_when_flat_too(oracle::bilateral(40, 30, 0.5, {"reflect"}));
    // Beside an edge, half of the window adds the same difference many times, so rounding errors add up.
    for (const TestImage& edge : {TestImage::of({f32}, {0.1, 0.93}), TestImage::of({u16}, {6553, 60947})}) {
        for (const int radius : {15, 31, 127}) expect_accurate(oracle::bilateral(radius, 1e4, 1.1), edge);
    }
}

TEST(FilterAccuracy, InVerySmallAndVeryLargeUnits) {
    for (const double unit : {1e-30, 1e-20, 1e20, 1e30}) {
        const TestImage input = noise(9, 5, {f32, 3}, -unit, unit);
        const oracle::BorderSpec border = {"constant", unit / 2};
        for (const oracle::Step& step : filters(border)) expect_accurate(step, input);
        expect_accurate(oracle::bilateral(2, 1.5, unit / 2, border), input);
    }
}

TEST(FilterAccuracy, WithExtremeSigmas) {
    const TestImage input = noise(9, 5, {u16, 3});
    for (const double sigma : {1e-30, 1e-3, 0.1}) expect_accurate(oracle::gaussian(sigma), input);
    for (const double space : {1e-30, 2.0, 1e30}) {
        for (const double color : {1e-30, 1e-3, 1e30}) {
            oracle::Step step = oracle::bilateral(2, space, color);
            step.text.insert(step.text.size() - 1, ", units=fraction");
            expect_accurate(step, input);
        }
    }
}

}  // namespace
