// Pipeline::run on the CPU: checks of its views, work in place, batches and concurrent calls.
#include <thread>

#include "support/errors.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using testing::ElementsAre;

const Format gray = Format::named("gray");

TEST(Pipeline, JoinsAsAValue) {
    const Pipeline first("exposure(2)");
    EXPECT_EQ((first | Pipeline() | Pipeline("invert()")).text(), "exposure(2) | invert()");
    EXPECT_EQ(first.text(), "exposure(2)");
}

TEST(Pipeline, RefusesImpossibleViewsBeforeWriting) {
    std::vector<std::uint8_t> pixels(100, 1);
    const View left{pixels.data(), 4, 4, gray};
    const View right{&pixels[50], 4, 4, gray};
    const auto running = [&](const ConstView& input, const View& output, const RunOptions& options = {}) {
        return [=] {
            const ConstView inputs[] = {left, input};
            const View outputs[] = {right, output};
            Pipeline("invert()").run(inputs, outputs, options);
        };
    };
    EXPECT_THAT(running(left, {right.data, 4, 3, gray}),
                fails_with<UsageError>("gives 4x4 pixels, but the output has 4x3"));
    EXPECT_THAT(running({nullptr, 4, 4, gray}, right), fails_with<UsageError>("the input has no data"));
    EXPECT_THAT(running(left, {right.data, 4, 4, gray, 3}), fails_with<UsageError>("pitch of 3"));
    EXPECT_THAT(running({left.data, -4, 4, gray}, right), fails_with<UsageError>("not a possible size"));
    EXPECT_THAT(running({left.data, 1LL << 40, 1LL << 40, gray}, right),
                fails_with<UsageError>("not a possible size"));
    EXPECT_THAT(running({left.data, 4, 4, {SampleType::u8, 257}}, right),
                fails_with<UsageError>("1 to 256 channels"));
    EXPECT_THAT(running({left.data, 4, 4, {SampleType::u8, 1, Alpha::straight}}, right),
                fails_with<UsageError>("at least 2"));
    EXPECT_THAT(running(left, {&pixels[1], 4, 4, gray}), fails_with<UsageError>("overlaps"));
    EXPECT_THAT(running(left, {left.data, 4, 4, Format::named("gray16")}),
                fails_with<UsageError>("overlaps"));
    EXPECT_THAT(running(left, {&pixels[12], 4, 4, gray, -4}), fails_with<UsageError>("overlaps"));
    EXPECT_THAT(running(left, right, {.threads = -1}), fails_with<UsageError>("threads"));
    EXPECT_THAT(pixels, testing::Each(1));
}

TEST(Pipeline, WorksInPlaceBetweenInterleavedViewsAndOnEmptyImages) {
    std::vector<std::uint8_t> pixels = {1, 2, 3, 4, 5, 6};
    const View whole{pixels.data(), 2, 1, Format::named("rgb24")};
    Pipeline("channels([2, 1, 0])").run(whole, whole);
    EXPECT_THAT(pixels, ElementsAre(3, 2, 1, 6, 5, 4));
    Pipeline("exposure(10)").run(View{pixels.data(), 1, 3, gray, 2}, View{&pixels[1], 1, 3, gray, 2});
    EXPECT_THAT(pixels, ElementsAre(3, 30, 1, 10, 5, 50));
    Pipeline("invert()").run(View{pixels.data(), 0, 3, gray}, View{pixels.data(), 0, 3, gray});
    EXPECT_THAT(pixels, ElementsAre(3, 30, 1, 10, 5, 50));
}

TEST(Pipeline, FiltersInPlaceAsIntoAnotherImage) {
    const auto expect_same = [](const std::string& text, const TestImage& input, int threads) {
        TestImage apart = input;
        TestImage same = input;
        Pipeline(text).run(input.view(), apart.view());
        Pipeline(text).run(same.view(), same.view(), {.threads = threads});
        EXPECT_TRUE(same.has_bytes_of(apart)) << text << " on " << to_string(input.format());
    };
    Random random(1);
    for (int round = 0; round < rounds(60); ++round) {
        const Scenario scenario = random_filter_scenario(random);
        if (scenario.output.channels != scenario.input.channels ||
            scenario.output.alpha != scenario.input.alpha)
            continue;
        TestImage input(1 + round % 23, 1 + round % 37, scenario.input, random_buffer_layout(random));
        input.fill_random(random);
        expect_same(oracle::text_of(scenario.steps), input, 1);
    }
    // Large enough to be shared among threads.
    TestImage large(1100, 300, gray);
    large.fill_random_bits(random);
    expect_same("box(3, border=wrap) | dilate(3)", large, 4);
}

TEST(Pipeline, FiltersNoPixels) {
    std::uint8_t pixel = 7;
    for (const View& empty : {View{&pixel, 0, 3, gray}, View{&pixel, 3, 0, gray}}) {
        Pipeline("median(3, border=wrap) | box(5, border=mirror)").run(empty, empty);
    }
    EXPECT_EQ(pixel, 7);
}

TEST(Pipeline, TakesABatchOfMixedSizesAndFormats) {
    Random random(1);
    std::vector<TestImage> inputs;
    for (const char* name : {"gray", "rgba", "rgb48", "gray", "grayf32"}) {
        inputs.emplace_back(1 + random() % 90, 3, Format::named(name), random_buffer_layout(random));
    }
    std::vector<TestImage> outputs = inputs;
    std::vector<ConstView> sources;
    std::vector<View> targets;
    for (std::size_t n = 0; n < inputs.size(); ++n) {
        inputs[n].fill_random(random);
        sources.push_back(inputs[n].view());
        targets.push_back(outputs[n].view());
    }
    for (const oracle::Step& step : {oracle::gamma(2.2), oracle::sharpen(0.5, {"wrap"})}) {
        Pipeline(step.text).run(sources, targets);
        for (std::size_t n = 0; n < inputs.size(); ++n)
            EXPECT_TRUE(matches_oracle({step}, inputs[n], outputs[n]));
    }
    EXPECT_THAT([&] { Pipeline().run(sources, std::span(targets).first(2)); },
                fails_with<UsageError>("5 inputs but 2 outputs"));
}

TEST(Pipeline, BringsABatchOfMixedSizesToOneTensor) {
    const std::vector<oracle::Step> steps = {oracle::resize(12, 7, "cubic"),
                                             oracle::normalize({0.45}, {0.25})};
    Random random(1);
    std::vector<TestImage> inputs;
    std::vector<TestImage> outputs;
    for (const auto& [width, height] : {Size{1, 1}, {12, 7}, {61, 9}, {5, 40}, {24, 14}, {61, 9}}) {
        for (const char* name : {"nv12", "bgr24"}) {
            inputs.emplace_back(width, height, Format::named(name), random_buffer_layout(random))
                .fill_random(random);
            outputs.emplace_back(12, 7, Format::named("rgbpf32"), random_buffer_layout(random));
        }
    }
    std::vector<ConstView> sources;
    std::vector<View> targets;
    for (std::size_t n = 0; n < inputs.size(); ++n) {
        sources.push_back(inputs[n].view());
        targets.push_back(outputs[n].view());
    }
    Pipeline(oracle::text_of(steps)).run(sources, targets);
    for (std::size_t n = 0; n < inputs.size(); ++n)
        EXPECT_TRUE(matches_oracle(steps, inputs[n], outputs[n])) << n;

    const std::vector<TestImage> before = outputs;
    std::ranges::reverse(sources);
    EXPECT_THAT([&] { Pipeline("crop(0, 0, 12, 7)").run(sources, targets); },
                fails_with<UsageError>("beyond the image, which is 5x40"));
    for (std::size_t n = 0; n < inputs.size(); ++n) EXPECT_TRUE(outputs[n].has_bytes_of(before[n])) << n;
}

TEST(Pipeline, IsSafeFromManyThreads) {
    const Pipeline shared("gamma(0.7) | invert()");
    std::vector<std::jthread> threads;
    threads.reserve(6);
    for (int seed = 0; seed < 6; ++seed) {
        threads.emplace_back([&shared, seed] {
            Random random(seed);
            for (int round = 0; round < 40; ++round) {
                TestImage input(33, 2, {static_cast<SampleType>(random() % 4), 1 + round % 5});
                TestImage output = input;
                input.fill_random(random);
                shared.run(input.view(), output.view());
                EXPECT_TRUE(matches_oracle({oracle::gamma(0.7), oracle::invert()}, input, output));
            }
        });
    }
}

TEST(Pipeline, KeepsTheWeightsOfConcurrentRunsApart) {
    Random random(1);
    TestImage input(24, 8, gray);
    input.fill_random(random);
    const auto repeat = [&input](const oracle::Step& step) {
        const TestImage alone = run_on_cpu(step.text, input);
        EXPECT_TRUE(matches_oracle({step}, input, alone));
        return [&input, alone, pipeline = Pipeline(step.text)] {
            for (int round = 0; round < 1000; ++round) {
                TestImage output = input;
                pipeline.run(input.view(), output.view(), {.device = Device::cpu()});
                ASSERT_TRUE(output.has_bytes_of(alone)) << "round " << round;
            }
        };
    };
    const auto first = repeat(oracle::convolve({{0.1, 0.2, 0.3}, {0.3, -0.1, 0.2}}));
    const auto second = repeat(oracle::convolve({{0.4, 0.1, -0.2}, {0.1, 0.5, 0.1}}));
    const std::jthread other(first);
    second();
}

TEST(Device, ParsesItsNames) {
    EXPECT_EQ(Device::parse("gpu:12").index, 12);
    EXPECT_EQ(Device::parse("auto").kind, Device::Kind::automatic);
    for (const char* wrong : {"", "cuda", "gpu:", "gpu:-1", "gpu:1x", "gpu:99999999999"}) {
        EXPECT_THAT([=] { Device::parse(wrong); }, fails_with<UsageError>("use auto, cpu, gpu or gpu:N"));
    }
}

}  // namespace
