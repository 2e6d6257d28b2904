// Filters write the CPU's bytes, in every engine and however a chain is cut.
#include <fmt/format.h>

#include <list>
#include <thread>

#include "gpu/partitioned_pipeline.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/engines/sliding_window.hpp"
#include "runtime/pipeline_access.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum SampleType;

using GpuFilters = GpuTest;
using GpuEngines = GpuTest;

const Format gray = Format::named("gray");

const PartitionOptions tiles_only = {.excluded = {&sliding_window_engine(), &separable_engine()}};
const PartitionOptions direct_only = {
    .excluded = {&sliding_window_engine(), &separable_engine(), &tile_engine()}};

int up_to(Random& random, int most) { return 1 + static_cast<int>(random() % most); }

TEST_F(GpuFilters, RandomChainsFusedAndCut) {
    for_each_seed(rounds(3), [](std::size_t seed, Random& random) {
        const Scenario scenario = random_filter_scenario(random);
        SCOPED_TRACE(fmt::format("seed {}: {}", seed, scenario.describe()));
        for (const PartitionOptions& options :
             {PartitionOptions{}, std::array{cut_everywhere, tiles_only, direct_only}[seed % 3]}) {
            const PartitionedPipeline partitioned(oracle::text_of(scenario.steps), scenario.input,
                                                  scenario.output, options);
            const int reach = static_cast<int>(std::sqrt(rounds(150) / scenario.input.channels)) + 2;
            partitioned.expect_cpu_bytes(random, 1, 1, {1, 0});
            for (const int most : {4, reach}) {
                const int width = up_to(random, 3 * most);
                const int height = up_to(random, most);
                const BufferLayout source = random_buffer_layout(random);
                partitioned.expect_cpu_bytes(random, width, height, source, random_buffer_layout(random));
            }
        }
    });
}

struct Case {
    std::string text;
    Format input;
    std::string_view engine;  ///< The engine that must run it, where a test checks that.
    SampleType output = input.type;
};

Format output_of(const Case& example) {
    Format output = Pipeline(example.text).output_format(example.input);
    output.type = example.output;
    return output;
}

/// Chains that run as one kernel, so that later stages must put their own borders around the results of
/// earlier ones.
std::vector<Case> fused_cases() {
    const Format bgra = Format::named("bgra");
    const Format rgb_with_nodata{.channels = 3, .nodata = 255};
    const Format heights{.type = f32, .nodata = -9999};
    std::vector<Case> cases = {
        {"median(3) | exposure(1.5) | sharpen()", rgb_with_nodata, "sliding-window"},
        {"erode(3, border=constant, fill=1) | median(3, cross, border=mirror)", {i16, 2}, "sliding-window"},
        {"sobel(border=wrap) | correlate([[1, 0], [2, -1], [0.5, 3], [1, 1]], border=reflect)",
         {f32},
         "sliding-window"},
        {"gamma(2) | box(3, border=constant, fill=0.5)", bgra, "sliding-window"},
        {"median(5, border=reflect)", {i8}, "sliding-window", f16},
        {"gaussian(1.5, border=mirror) | abs() | box([9, 3], border=reflect)", {u16}, "tile"},
        {"unsharp(1, border=constant, fill=0.25)", rgb, "tile"},
        {"unsharp(3, border=mirror)", rgb, "separable"},
        {"gaussian(1.5, border=wrap) | gray()", {i16, 4}, "separable", f32},
        {"bilateral(1, 2, 0.3, border=wrap)", bgra, "tile"},
        {"box([41, 1], border=wrap)", {f32, 11}, "tile"},
        {"gamma(2) | gaussian(1.6, border=constant, fill=0.5)", bgra, "separable"},
        {"erode(7, border=reflect)", {u16, 5}, "separable"},
        {"median(7)", {.type = i16, .nodata = 0}, "tile"},
        {"median(9, border=mirror)", {.nodata = 255}, "tile"},
    };
    if (!is_thorough()) return cases;
    cases.insert(
        cases.end(),
        {
            {"median(3) | exposure(1.5) | sharpen()", rgb, "sliding-window"},
            {"median(5, border=constant, fill=0.2)", rgb_with_nodata, "sliding-window"},
            {"dilate(5) | erode(3, cross)", {.type = i8, .channels = 2, .nodata = -128}, "sliding-window"},
            {"gaussian(2)", rgb, "separable"},
            {"gaussian(2, border=wrap)", rgb_with_nodata, "separable"},
            {"gaussian(3.3)", {f32}, "separable"},
            {"gaussian(10.3, border=reflect)", {f16, 3}, "separable"},
            {"linear([1, 2, 3]) | box([7, 15], border=constant)", rgb, "separable", u16},
            {"gray() | box([19, 3])", rgb, "separable"},
            {"unsharp(2.3, border=wrap)", bgra, "separable"},
            {"box(11)", {u8, 2, Alpha::straight}, "separable"},
            {"gaussian(1.3)", {i16, 13}, "separable"},
            {"dilate(31, border=constant, fill=0.5)", {f32, 3}, "separable"},
            {"erode(11, border=wrap)", rgb_with_nodata, "separable"},
            {"median(7, border=wrap)", rgb, "tile"},
            {"median(13, disk, border=constant, fill=1)", {i16, 3}, "tile"},
            {"median(9, border=wrap)", {.type = u16, .channels = 2, .nodata = 0}, "tile"},
            {"median(9, border=reflect) | exposure(2)", {f16, 3}, "tile"},
            {"median(15) | invert()", {f32}, "tile"},
            {"median(17, border=reflect)", {u16}, "tile"},
            {"median(31, cross)", {i8}, "tile"},
            {"median(5)", {.channels = 3, .nodata = 0}, "sliding-window"},
            {"median(3) | dilate(5)", {.type = i16, .nodata = -32768}, "sliding-window"},
            {"erode(5, border=constant, fill=0.2) | median(5, disk)",
             {.type = u16, .nodata = 9},
             "sliding-window"},
            {"median(5, border=mirror) | erode(3)", heights, "sliding-window"},
            {"sobel() | laplacian(border=constant)", heights, "sliding-window"},
            {"median(3) | dilate(3)", rgb_with_nodata, "tile"},
            {"median(5)", rgb_with_nodata, "tile"},
            {"median(7)", heights, "tile"},
            {"erode(9, disk)", heights, "tile"},
            {"median(7, disk)", rgb_with_nodata, "tile"},
            {"median(19, disk, border=constant)", heights, "tile"},
            {"dilate(9, border=constant, fill=0.5)", heights, "separable"},
            {"unsharp(2)", rgb_with_nodata, "separable"},
            {"bilateral(2, 2, 0.3)", rgb_with_nodata, "tile"},
            {"bilateral(2, 2, 0.3, border=constant)", {.type = f32, .channels = 2, .nodata = -1}, "tile"},
            {"correlate([[1, 0, 2, 3, 0, 1, 1]])",
             {.channels = 4, .alpha = Alpha::straight, .nodata = 0},
             "tile"},
        });
    return cases;
}

TEST_F(GpuEngines, RanksWideTypesAsTheyAreStored) {
    std::vector<std::pair<const char*, Format>> cases = {
        {"median(3, border=constant, fill=0.1) | flip(vertical)", {.type = f64, .channels = 2, .nodata = -1}},
        {"median(7, disk, border=wrap)", {.type = i32, .nodata = 7}}};
    if (is_thorough()) {
        cases.insert(cases.end(),
                     {{"erode(5) | rotate(90) | dilate(3, cross)", {u32, 3}},
                      {"channels([2, 0]) | median(5)", {.type = i32, .channels = 3, .planar = true}},
                      {"dilate(9) | median(9, border=mirror)", {.type = f64, .nodata = NAN}},
                      {"erode(3) | median(13)", {f64}}});
    }
    for_each_seed(cases.size(), [&](std::size_t n, Random& random) {
        const auto& [text, format] = cases[n];
        SCOPED_TRACE(text);
        const PartitionedPipeline partitioned(text, format, Pipeline(text).output_format(format));
        for (const int side : {1, 9, 20}) partitioned.expect_cpu_bytes(random, side, side, {side % 2, 1});
    });
}

TEST_F(GpuEngines, BothSidesOfEveryStripAndTile) {
    const std::vector<Case> cases = fused_cases();
    for_each_seed(cases.size(), [&](std::size_t n, Random& random) {
        const Case& example = cases[n];
        SCOPED_TRACE(example.text);
        const PartitionedPipeline partitioned(example.text, example.input, output_of(example),
                                              example.engine == "tile" ? tiles_only : PartitionOptions{});
        const auto& [chain, config] = partitioned.kernels[0];
        if (has_tuned_plans()) {
            ASSERT_EQ(partitioned.kernels.size(), 1);
            ASSERT_EQ(config.engine->name(), example.engine);
        }
        const int width =
            std::max(config.engine->name() == "sliding-window" ? strip_width(chain, config) / chain.widening
                                                               : config.width,
                     2);
        const int rows = std::max(config.rows, 2);
        for (int more = -1; more <= 1; ++more) {
            partitioned.expect_cpu_bytes(random, 2 + more, 2 - more);
            partitioned.expect_cpu_bytes(random, width + more, 3, {}, {more + 1, 1});
            partitioned.expect_cpu_bytes(random, 3, rows + more, {1, 0, /*bottom_up=*/true});
        }
        // Aligned rows, wide enough for a tile in the middle that touches no edge. Only a band in the middle
        // is computed.
        const int wide = (2 * width + 48) / 16 * 16;
        partitioned.expect_cpu_bytes(random, wide, 40, {}, {}, 15, 5);
        if (!is_thorough()) return;
        for (int more = std::max(-17, 1 - 2 * width); more <= 17; ++more) {
            const int padding =
                (16 - (2 * width + more) * static_cast<int>(example.input.pixel_size()) % 16) % 16;
            partitioned.expect_cpu_bytes(random, 2 * width + more, 3 * rows + more % 3, {0, padding},
                                         {0, padding});
        }
        partitioned.expect_cpu_bytes(random, 4 * wide, 700);
    });
}

std::string random_kernel(Random& random, int width, int height, bool sparse) {
    oracle::Kernel weights(height, oracle::Numbers(width));
    for (oracle::Numbers& row : weights) {
        for (double& weight : row)
            weight = sparse && random() % 2 == 0 ? 0 : up_to(random, 999) / 500.0 / width / height;
    }
    return oracle::convolve(weights, {"reflect"}).text;
}

TEST_F(GpuEngines, WideWindowsAndWidePixels) {
    Random source(1);
    std::vector<Case> cases = {
        {random_kernel(source, 35, 31, /*sparse=*/false), {f32}},
        {random_kernel(source, 4, 7, /*sparse=*/true), {f16, 2}},
        {"gaussian(200, border=mirror)", gray},
        {"median(9, disk)", {i8}},
        {"unsharp(0.05) | box(1)", Format::named("bgra")},
        {"median(11, border=constant, fill=-0.0) | dilate(7, cross)", {f32}},
        // Too many channels for a tile, and an alpha with more bits than float32 has.
        {"bilateral(1, 1, 0.5, border=constant) | unsharp(0.5)", {u32, 12, Alpha::straight}},
        // The buffer holds the original beside its blur, which is more channels than any image has.
        {"unsharp(6)", {u8, max_channels}},
    };
    if (is_thorough()) {
        cases.insert(cases.end(), {{random_kernel(source, 255, 255, /*sparse=*/true), {f32}},
                                   {random_kernel(source, 63, 63, /*sparse=*/false), rgb},
                                   {"box(255) | gaussian(3, radius=1000)", {u16, 4, Alpha::straight}},
                                   {"median(7) | median(31)", rgb},
                                   {"median(9, border=constant, fill=-0.0) | dilate(7, cross)", {f32}},
                                   {"median(31, disk) | erode(31)", {f64, 2}},
                                   {"bilateral(127, 50, 0.2)", rgb},
                                   {"unsharp(2) | bilateral(2, 2, 3)", {f32, max_channels}}});
    }
    for_each_seed(cases.size(), [&](std::size_t n, Random& random) {
        SCOPED_TRACE(cases[n].text.substr(0, 80));
        const PartitionedPipeline partitioned(cases[n].text, cases[n].input, output_of(cases[n]));
        partitioned.expect_cpu_bytes(random, 7, 3, {1, 2}, {3, 0, /*bottom_up=*/true});
        if (is_thorough()) partitioned.expect_cpu_bytes(random, 150, 70, {}, {}, 3, 60);
    });
}

TEST_F(GpuEngines, DenseKernelsInFineAndInCoarseTiles) {
    if (!is_thorough()) GTEST_SKIP() << "the emulator has too few multiprocessors to need fine tiles";
    Random random(2);
    for (const Format& format : {Format{f32}, rgb}) {
        const PartitionedPipeline partitioned(random_kernel(random, 11, 9, /*sparse=*/false), format, format);
        // The source's rows are not aligned to floats, and the target's are.
        for (const int side : {60, 150, 301, 1200})
            partitioned.expect_cpu_bytes(random, side, side, {2, 0}, {4, 4});
    }
}

TEST_F(GpuFilters, InPlaceInBatchesAndOnTheHost) {
    // The first case has more jobs than fit among the parameters, and the second needs two kernels.
    for (const auto& [text, count] : {std::pair{"sharpen()", 49}, {"sharpen() | sharpen(border=wrap)", 3}}) {
        const Pipeline pipeline(text);
        Random random(1);

        std::list<DeviceTestImage> memory;
        std::vector<View> views;
        std::vector<TestImage> expected;
        for (int n = 0; n < count; ++n) {
            TestImage input(up_to(random, 20), 1 + n % 6, gray, {1, n % 3});
            input.fill_random_bits(random);
            expected.push_back(on_cpu(pipeline, input, input));
            views.push_back(memory.emplace_back(input).view());
            if (n > 0) continue;
            pipeline.run(input.view(), input.view(), {.device = Device::gpu()});
            EXPECT_TRUE(input.has_bytes_of(expected.back()));
        }
        pipeline.run(std::vector<ConstView>(views.begin(), views.end()), views);
        auto result = memory.begin();
        for (const TestImage& wanted : expected)
            EXPECT_TRUE(result++->download().has_bytes_of(wanted)) << text;
    }
}

TEST_F(GpuFilters, InBandsWhereMemoryWouldGrowTooLarge) {
    if (usable_gpus()[0].memory < std::size_t{4} << 30) GTEST_SKIP() << "it needs a GPU with 4 GiB";
    Random random(1);
    TestImage input(6000, 8000, rgb, {0, 5});
    for (std::byte& sample : input.bytes) sample = static_cast<std::byte>(random());
    for (const char* text : {"gaussian(12, border=mirror) | median(3)", "box(3) | box(3, border=wrap)"}) {
        const Pipeline pipeline(text);
        const TestImage expected = on_cpu(pipeline, input, input);
        EXPECT_TRUE(on_gpu(pipeline, input, input).bytes == expected.bytes) << text;
        TestImage on_host = input;
        pipeline.run(on_host.view(), on_host.view(), {.device = Device::gpu()});
        EXPECT_TRUE(on_host.bytes == expected.bytes) << text;
    }
}

TEST_F(GpuFilters, GiveTheSortedMedianEveryTime) {
    if (!is_thorough()) GTEST_SKIP() << "it needs PIXWELD_TEST_EFFORT, as races show only on a real GPU";
    for_each_seed(7, [](std::size_t n, Random& random) {
        const oracle::Step median = oracle::median(3 + 2 * static_cast<int>(n));
        const Pipeline pipeline(median.text);
        TestImage input(150, 90, gray);
        input.fill_random_bits(random);
        const TestImage first = on_gpu(pipeline, input, input);
        EXPECT_TRUE(matches_oracle({median}, input, first));
        for (int round = 1; round < 100; ++round)
            ASSERT_TRUE(on_gpu(pipeline, input, input).has_bytes_of(first));
    });
}

TEST_F(GpuFilters, KeepTheWeightsOfThreadsAndStreamsApart) {
    // The second case's weights do not fit among the parameters, and the third has a buffer between kernels.
    for (const auto& [side, more] : {std::pair{3, ""}, {91, ""}, {3, " | sharpen(border=wrap)"}}) {
        std::vector<std::jthread> threads;
        for (const int seed : {1, 2}) {
            threads.emplace_back([seed, side = side, more = more] {
                const cuda::ContextScope scope(gpu_context());
                Random random(seed);
                const Pipeline pipeline(random_kernel(random, side, side, /*sparse=*/false) + more);
                TestImage input(5, 2, gray);
                input.fill_random_bits(random);
                const TestImage expected = on_cpu(pipeline, input, input);
                const DeviceTestImage source(input);
                const DeviceTestImage target(input);
                CUstream stream = new_stream();
                // The emulator takes ten seconds for each round of the large convolution.
                const int few = side > 3 ? 1 : 4;
                for (int left = is_thorough() ? 1000 : few; left-- > 0;) {
                    pipeline.run(source.view(), target.view(), {.stream = stream});
                    if (left % 4 != 0) continue;
                    ASSERT_TRUE(target.download(stream).has_bytes_of(expected));
                }
            });
        }
    }
}

}  // namespace
