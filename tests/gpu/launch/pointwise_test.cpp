// The pointwise engine and its interpreter write the CPU's bytes.
#include <cstring>
#include <list>

#include "gpu/fixture.hpp"
#include "gpu/plan/partition.hpp"
#include "runtime/pipeline_access.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;

class GpuKernels : public GpuTest {
protected:
    static void expect_same(Random& generator, const Pipeline& pipeline, const Format& input,
                            const Format& output, std::int64_t width, std::int64_t height,
                            BufferLayout source = {}, BufferLayout target = {}) {
        TestImage pixels(width, height, input, source);
        generator() % 2 == 0 ? pixels.fill_random(generator) : pixels.fill_random_bits(generator);
        const TestImage blank(width, height, output, target);
        EXPECT_TRUE(on_gpu(pipeline, pixels, blank).has_bytes_of(on_cpu(pipeline, pixels, blank)))
            << width << "x" << height << ", offsets " << source.offset << " and " << target.offset;
    }

    static FusedKernel kernel_of(const Pipeline& pipeline, const Format& input, const Format& output) {
        return partition(PipelineAccess::plan(pipeline, input, output).chain).front();
    }

    static PointwiseGrid grid_of(const FusedKernel& kernel) {
        return std::get<PointwiseGrid>(kernel.engine().grid(kernel, {}));
    }

    Random random{1};
};

TEST_F(GpuKernels, RandomPipelinesFormatsAndLayouts) {
    for_each_seed(rounds(30), [](std::size_t seed, Random& own) {
        const Scenario scenario = random_scenario(own);
        SCOPED_TRACE("seed " + std::to_string(seed) + ": " + scenario.describe());
        const Pipeline pipeline(oracle::text_of(scenario.steps));
        expect_same(own, pipeline, scenario.input, scenario.output, 9000 / scenario.input.channels / 3, 3);
        for (int height = 1; height <= 4; ++height) {
            const auto width = static_cast<std::int64_t>(1 + own() % 150);
            const BufferLayout source = random_buffer_layout(own);
            expect_same(own, pipeline, scenario.input, scenario.output, width, height, source,
                        random_buffer_layout(own));
        }
    });
}

TEST_F(GpuKernels, BothSidesOfEveryRunAndTile) {
    const std::tuple<const char*, const char*, const char*> cases[] = {
        {"exposure(1.5)", "gray", "gray"}, {"gray()", "bgra", "gray"}, {"gamma(2.2)", "rgb24", "bgr24"}};
    for (const auto& [text, input_name, output_name] : cases) {
        SCOPED_TRACE(text);
        const Pipeline pipeline(text);
        const Format input = Format::named(input_name);
        const Format output = Format::named(output_name);
        const FusedKernel kernel = kernel_of(pipeline, input, output);
        const PointwiseGrid grid = grid_of(kernel);
        const int run = grid.pixels_per_run;
        for (const int size : {2, run, run * kernel.config.threads, run * grid.runs_per_block}) {
            for (int width = size - 1; width <= size + 1; ++width) {
                expect_same(random, pipeline, input, output, width, 1);
                expect_same(random, pipeline, input, output, width, 2, {0, 16}, {3, 1});
            }
        }
        for (int source = 0; source < 5; ++source) {
            for (int target = 0; target < 17; ++target) {
                expect_same(random, pipeline, input, output, 3 * run + 5, 2, {source, 0},
                            {target, target % 2});
            }
        }
    }
}

TEST_F(GpuKernels, EveryTypeInRunsThatEndInsideAWord) {
    for (int type = 0; type < 9; ++type) {
        const Format format{static_cast<SampleType>(type), 13};
        SCOPED_TRACE(to_string(format));
        const Pipeline pipeline(oracle::linear(oracle::Numbers(13, 0.7), {0.1}).text);
        expect_same(random, pipeline, format, format, 40, 2);
        expect_same(random, pipeline, format, format, 40, 2, {1, 1}, {3, 2});
    }
}

TEST_F(GpuKernels, EveryHalfFloatAndEveryRoundingToOne) {
    TestImage halves(65536, 1, {f16});
    for (std::uint32_t bits = 0; bits < 65536; ++bits)
        std::memcpy(&halves.bytes[std::size_t{2} * bits], &bits, 2);
    // Multiplying every value by 1.5 produces ties, subnormals and overflow.
    const Pipeline pipeline("exposure(1.5)");
    EXPECT_TRUE(on_gpu(pipeline, halves, halves).has_bytes_of(on_cpu(pipeline, halves, halves)));
}

TEST_F(GpuKernels, EveryToneFunctionOnAnyFloat) {
    for (const char* text : {"gamma(2.2) | clamp(-0.5, 1e30, units=fraction)", "transfer(pq, hlg)",
                             "transfer(hlg, pq)", "transfer(srgb, bt709)"}) {
        SCOPED_TRACE(text);
        for (int round = 0; round < 4; ++round)
            expect_same(random, Pipeline(text), {f32}, {f32}, rounds(3000), 1);
    }
}

TEST_F(GpuKernels, TheLongestChainAndTheWidestPixelAreInterpreted) {
    std::string text = "channels([2, 1, 0, 3])";
    for (int n = 0; n < 333; ++n) text += "|gamma(1.001)|linear([1, 0.9999, 1.0001])|invert()";
    const Format premultiplied{u16, 4, Alpha::premultiplied};
    ASSERT_TRUE(grid_of(kernel_of(Pipeline(text), premultiplied, premultiplied)).interpreted);
    expect_same(random, Pipeline(text), premultiplied, premultiplied, 5, 1);

    std::vector<oracle::Numbers> rows(max_channels, oracle::Numbers(max_channels));
    for (oracle::Numbers& row : rows) row[random() % max_channels] = 0.75;
    const Pipeline mixing(oracle::color_matrix(rows, {0.1}).text);
    expect_same(random, mixing, {u16, max_channels}, {u16, max_channels}, 9, 2, {1, 3},
                {1, 0, /*bottom_up=*/true});
    expect_same(random, Pipeline("channels([29, 19, 9])"), {f64, 224}, {f64, 3}, 19, 2);
}

TEST_F(GpuKernels, InPlace) {
    for (const int channels : {3, 20}) {
        std::vector<int> order;
        for (int channel = channels; channel-- > 0;) order.push_back(channel);
        const Pipeline pipeline(oracle::channels(order, -1).text);
        TestImage pixels(700, 2, {u16, channels}, {1, 2});
        pixels.fill_random_bits(random);
        const DeviceTestImage memory(pixels);
        pipeline.run(memory.view(), memory.view());
        EXPECT_TRUE(memory.download().has_bytes_of(on_cpu(pipeline, pixels, pixels)));
    }
}

TEST_F(GpuKernels, BatchesOfMixedSizes) {
    const Pipeline pipeline("exposure(1.5)");
    for (const int count : {2, 64, 65}) {
        std::list<DeviceTestImage> memory;
        std::vector<ConstView> inputs;
        std::vector<View> outputs;
        std::vector<TestImage> expected;
        for (int n = 0; n < count; ++n) {
            const auto width = static_cast<std::int64_t>(1 + random() % (n % 8 == 1 ? 2000 : 50));
            TestImage input(width, 1 + n % 3, Format::named("rgb24"), random_buffer_layout(random));
            const TestImage blank = input;
            input.fill_random_bits(random);
            expected.push_back(on_cpu(pipeline, input, blank));
            inputs.push_back(memory.emplace_front(input).view());
            outputs.push_back(memory.emplace_back(blank).view());
        }
        pipeline.run(inputs, outputs);
        auto output = std::next(memory.begin(), count);
        for (const TestImage& wanted : expected)
            EXPECT_TRUE(output++->download().has_bytes_of(wanted)) << count;
    }
}

}  // namespace
