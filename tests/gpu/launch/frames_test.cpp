// Memory formats and resamples write the CPU's bytes, in every engine and however a chain is cut.
#include <fmt/format.h>

#include <list>

#include "core/formats.hpp"
#include "gpu/partitioned_pipeline.hpp"
#include "support/regions_of_interest.hpp"

namespace {

using namespace pixweld;
using namespace support;

using GpuFrames = GpuTest;
using GpuEmulatedFrames = EmulatedGpuTest;

Format with_chroma(const char* name, ChromaFilter chroma, ChromaSiting siting = ChromaSiting::left) {
    Format format = Format::named(name);
    format.yuv.chroma = chroma;
    format.yuv.siting = siting;
    return format;
}

Format nearest(const char* name) { return with_chroma(name, ChromaFilter::nearest); }

/// Compares the whole result, and then a random band of it.
void expect_scenario(Random& random, const SizedScenario& scenario, const PartitionOptions& options) {
    SCOPED_TRACE(scenario.describe());
    const PartitionedPipeline partitioned(oracle::text_of(scenario.steps), scenario.input, scenario.output,
                                          options);
    const auto [width, height] = scenario.input_size;
    const BufferLayout source = random_buffer_layout(random);
    const BufferLayout target = random_buffer_layout(random);
    partitioned.expect_cpu_bytes(random, width, height, source, target);
    const int pairs = static_cast<int>(scenario.output_size.height / 2);
    if (pairs < 2) return;
    const auto first = static_cast<int>(random() % pairs);
    partitioned.expect_cpu_bytes(random, width, height, source, target, 2 * first,
                                 2 + 2 * static_cast<int>(random() % (pairs - first)));
}

TEST_F(GpuFrames, RandomFormatsAndResamplesFusedAndCut) {
    for_each_seed(is_thorough() ? rounds(20) : 2, [](std::size_t seed, Random& random) {
        const Size largest = is_thorough() && seed % 3 != 0 ? Size{400, 150} : Size{40, 12};
        expect_scenario(random,
                        seed % 2 == 0 ? random_format_scenario(random, largest)
                                      : random_geometry_scenario(random, largest),
                        seed % 8 < 6 ? PartitionOptions{} : cut_everywhere);
    });
}

TEST_F(GpuFrames, RegionsOfInterestHaveTheBytesOfTheWhole) {
    Random random(3);
    TestImage input(60, 24, {});
    input.fill_random(random);
    expect_rois_match_whole(random, "resize(41, 17) | box(3, border=wrap)", input, {}, Device::gpu(),
                            is_thorough() ? 30 : 2);
    if (!is_thorough()) return;
    for_each_seed(rounds(12), [](std::size_t seed, Random& own) {
        expect_rois_of_random_pipeline_match_whole(own, seed % 3 != 0 ? Size{400, 150} : Size{60, 30},
                                                   Device::gpu(), 4);
    });
}

TEST_F(GpuFrames, NodataInRandomChains) {
    if (!is_thorough()) GTEST_SKIP() << "too many kernels for the emulator: set PIXWELD_TEST_EFFORT=2";
    for_each_seed(rounds(12), [](std::size_t seed, Random& random) {
        expect_scenario(random, random_nodata_scenario(random, seed % 3 != 0 ? Size{300, 100} : Size{40, 12}),
                        {});
    });
}

TEST_F(GpuFrames, NodataInEachKindOfStep) {
    const std::vector<std::string> texts = {"exposure(1.5) | gaussian(1) | resize(scale=0.6)",
                                            "gray() | median(3) | sobel()",
                                            "invert()",
                                            "box(5, border=constant, fill=0.3)",
                                            "resize(7, 2)",
                                            "resize(scale=2.3, filter=cubic) | unsharp(2)",
                                            "bilateral(2, 1, 0.2) | dilate(5)",
                                            "gaussian(9, border=wrap) | rotate(90)"};
    const std::vector<Format> formats = {
        {.type = SampleType::f32, .channels = 1, .nodata = -9999},
        {.channels = 3, .nodata = 0},
        {.type = SampleType::u16, .channels = 4, .alpha = Alpha::straight, .nodata = 4095, .bits = 12},
        {.type = SampleType::i16, .channels = 17, .nodata = -32768},
        {.channels = 5, .alpha = Alpha::premultiplied, .nodata = 255, .cmyk = true}};
    for_each_seed(is_thorough() ? texts.size() * formats.size() : 1, [&](std::size_t n, Random& random) {
        const std::string& text = texts[n % texts.size()];
        const Format& format = formats[n / texts.size()];
        SCOPED_TRACE(text + " on " + to_string(format));
        const PartitionedPipeline partitioned(text, format, Pipeline(text).output_format(format));
        partitioned.expect_cpu_bytes(random, is_thorough() ? 333 : 41, is_thorough() ? 97 : 13);
    });
}

// A real GPU computes these means of the valid samples with `divide_moderate`, which the emulator replaces by
// a plain division.
TEST_F(GpuFrames, MeansOfAnySizeAreStoredAsIntegers) {
    if (!is_thorough()) GTEST_SKIP() << "too many kernels for the emulator: set PIXWELD_TEST_EFFORT=2";
    const std::vector<std::string> texts = {"box(3)", "box(61)", "gaussian(2)", "resize(scale=1.7)"};
    for_each_seed(2 * texts.size(), [&](std::size_t n, Random& random) {
        SCOPED_TRACE(texts[n / 2]);
        const PartitionedPipeline partitioned(
            texts[n / 2], {.type = n % 2 == 0 ? SampleType::f32 : SampleType::u16, .nodata = 0},
            {.type = SampleType::u16, .nodata = 65535});
        for (int more = 0; more < 12; ++more) partitioned.expect_cpu_bytes(random, 500 + more, 200);
    });
}

TEST_F(GpuFrames, EveryFormatIsReadAndWritten) {
    // Each format is converted to the next in the list, so that one kernel tests two.
    std::vector<std::string_view> names = format_names();
    std::erase_if(names, [](std::string_view name) { return name.starts_with("gray"); });
    if (!is_thorough()) names = {"v210", "uyvp", "gbrp", "0bgr"};
    for_each_seed(names.size(), [&](std::size_t n, Random& random) {
        const std::string from(names[n]);
        const std::string to(names[(n + 1) % names.size()]);
        SCOPED_TRACE(from + " to " + to);
        const Format input = random_named_format(random, from);
        const PartitionedPipeline partitioned("", input, random_named_format(random, to));
        partitioned.expect_cpu_bytes(random, 1, 1, {1, 0}, {3, 0});
        partitioned.expect_cpu_bytes(random, 261, 7, {0, 1}, {1, 2, /*bottom_up=*/true});
        if (!is_thorough()) return;
        for (const int width : {2, 47, 48, 768, 770})
            partitioned.expect_cpu_bytes(random, width, 35 + width % 3);
    });
}

struct FrameCase {
    std::string text;
    Format input;
    Format output;
    std::string_view engine;
    Size size;
};

std::vector<FrameCase> frame_cases() {
    const Format rgb24 = Format::named("rgb24");
    const Format floats = Format::named("grayf32");
    std::vector<FrameCase> cases = {
        {"gaussian(1, radius=2) | exposure(1.5) | sharpen()",
         nearest("nv12"),
         nearest("yuv420p"),
         "frame",
         {125, 19}},
        {"resize(scale=0.6) | sharpen(border=constant)",
         Format::named("p010"),
         nearest("nv21"),
         "resize",
         {131, 57}},
        {"crop(3, 1, 30, 17) | resize(135, 35, cubic) | flip(horizontal)",
         floats,
         floats,
         "resize",
         {37, 19}},
        {"resize(5, 3, area)", {SampleType::u16, 10}, {SampleType::u16, 10}, "resize", {701, 5}},
        {"rotate(270) | crop(1, 2, 9, 40)",
         {SampleType::f64, 7},
         {.type = SampleType::f64, .channels = 7, .planar = true},
         "gather",
         {43, 11}},
        {"rotate(90)", rgb24, rgb24, "gather", {67, 70}},
    };
    if (!is_thorough()) return cases;
    const Format bgra = Format::named("bgra");
    const Format rgb_with_nodata{.channels = 3, .nodata = 255};
    const Format heights{.type = SampleType::i16, .nodata = -32768};
    const Format centred = with_chroma("yuv420p10", ChromaFilter::linear, ChromaSiting::center);
    cases.insert(
        cases.end(),
        {
            {"", rgb24, nearest("yuv420p"), "frame", {1920, 1080}},
            {"", nearest("nv12"), rgb24, "frame", {1920, 1080}},
            {"gamma(2.2)", rgb24, centred, "frame", {640, 360}},
            {"gaussian(1, radius=2) | exposure(1.5) | sharpen()",
             Format::named("nv12"),
             Format::named("yuv420p"),
             "frame",
             {640, 360}},
            {"box(3, border=mirror) | resize(scale=0.6) | sharpen()", floats, floats, "resize", {131, 57}},
            {"resize(scale=0.5)", rgb24, rgb24, "resize", {1920, 1080}},
            {"resize(scale=2, filter=cubic)", rgb24, rgb24, "resize", {640, 360}},
            {"resize(scale=0.97)", bgra, bgra, "resize", {640, 360}},
            {"resize(width=112)", rgb24, nearest("uyvp"), "resize", {1920, 1080}},
            {"resize(width=64)", rgb24, rgb24, "resize", {3840, 400}},
            {"gamma(2) | resize(40, 9) | sharpen() | box(3)", rgb24, rgb24, "resize", {2000, 300}},
            {"sharpen() | resize(3, 5) | flip(horizontal)", floats, floats, "resize", {5000, 40}},
            {"resize(30, 6, area)", rgb_with_nodata, rgb_with_nodata, "resize", {1500, 100}},
            {"resize(16, 9)", centred, centred, "resize", {1920, 1080}},
            {"resize(640, 360, area) | normalize(0.5, 0.25)",
             nearest("nv12"),
             Format::named("rgbpf32"),
             "resize",
             {1920, 1080}},
            {"transfer(srgb, linear) | resize(300, 700, linear) | median(3)",
             rgb24,
             Format::named("rgbpf16"),
             "resize",
             {900, 200}},
            {"exposure(-1) | flip(vertical) | resize(50, 500, nearest)",
             Format::named("gray"),
             floats,
             "resize",
             {900, 200}},
            {"exposure(1e38) | resize(scale=0.4)", Format::named("gray"), floats, "resize", {900, 200}},
            {"resize(scale=0.7)", {SampleType::u8, 5}, {SampleType::u8, 5}, "resize", {200, 30}},
            {"resize(scale=0.1)", {SampleType::u16, 8}, {SampleType::f16, 8}, "resize", {900, 50}},
            {"resize(scale=0.5)", rgb_with_nodata, rgb_with_nodata, "resize", {300, 40}},
            {"resize(scale=1.7, filter=cubic) | sharpen()", heights, heights, "resize", {90, 20}},
            {"",
             with_chroma("nv12", ChromaFilter::linear, ChromaSiting::top_left),
             rgb24,
             "frame",
             {200, 21}},
            {"rotate(270)",
             {.type = SampleType::f64, .channels = 3, .planar = true},
             {SampleType::f64, 3},
             "gather",
             {70, 40}},
            {"rotate(90)", {SampleType::u16}, {SampleType::u16}, "gather", {300, 70}},
            {"rotate(90)", bgra, bgra, "gather", {640, 360}},
        });
    return cases;
}

TEST_F(GpuFrames, ChainsRunInOneKernelAtAnySize) {
    const std::vector<FrameCase> cases = frame_cases();
    for_each_seed(cases.size(), [&](std::size_t n, Random& random) {
        const auto& [text, input, output, engine, size] = cases[n];
        SCOPED_TRACE(fmt::format("{} from {} to {}", text, to_string(input), to_string(output)));
        const PartitionedPipeline partitioned(text, input, output);
        if (has_tuned_plans()) {
            ASSERT_EQ(partitioned.kernels.size(), 1);
            ASSERT_EQ(partitioned.kernels[0].config.engine->name(), engine);
        }
        partitioned.expect_cpu_bytes(random, size.width, size.height, {1, 3}, {1, 0, /*bottom_up=*/true});
        partitioned.expect_cpu_bytes(random, size.width, size.height, {1, 0}, {1, 0}, 0, 2);
        if (!is_thorough()) return;
        for (int more = 0; more < 18; ++more)
            partitioned.expect_cpu_bytes(random, size.width + more, size.height + 3 * more);
        const auto rows = static_cast<int>(Pipeline(text).output_size(size).height);
        partitioned.expect_cpu_bytes(random, size.width, size.height, {}, {}, rows / 4 * 2,
                                     rows - rows / 4 * 2);
        if (text.find("crop") != std::string::npos) return;
        for (const int side : {1, 2, 3}) partitioned.expect_cpu_bytes(random, side, 4 - side);
    });
}

/// Runs `pipeline` on all `sizes` in one call.
void expect_batch_like_cpu(const Pipeline& pipeline, const Format& format, const std::vector<Size>& sizes) {
    Random random(5);
    std::vector<TestImage> expected;
    std::list<DeviceTestImage> sources;
    std::list<DeviceTestImage> targets;
    std::vector<ConstView> inputs;
    std::vector<View> outputs;
    for (const Size size : sizes) {
        TestImage input(size.width, size.height, format, {1, 0});
        input.fill_random(random);
        const Size result = pipeline.output_size(size);
        const TestImage blank(result.width, result.height, format, {1, 0});
        expected.push_back(on_cpu(pipeline, input, blank));
        inputs.push_back(sources.emplace_back(input).view());
        outputs.push_back(targets.emplace_back(blank).view());
    }
    pipeline.run(inputs, outputs);
    std::size_t n = 0;
    for (const DeviceTestImage& target : targets)
        EXPECT_TRUE(target.download().has_bytes_of(expected[n++])) << "image " << n;
}

const std::vector<Size> mixed_sizes = {{3, 2}, {40, 31}, {40, 31}, {9, 7}, {400, 5}, {1, 170}};

TEST_F(GpuFrames, BatchesOfDifferentSizes) {
    if (!is_thorough()) GTEST_SKIP() << "the emulator has the smaller case below";
    for (const char* text :
         {"resize(9, 7)", "sharpen() | rotate(90)", "gaussian(2) | resize(width=20)", "exposure(2)"}) {
        std::vector<Size> sizes = mixed_sizes;
        expect_batch_like_cpu(Pipeline(text), Format::named("nv12"), sizes);
        for (int n = 1; n < 70; ++n) sizes.push_back({n * 7 % 200 + 1, n});
        expect_batch_like_cpu(Pipeline(text), Format::named("nv12"), sizes);
    }
}

TEST_F(GpuFrames, AWideStripBecomesATallOneAndTheReverse) {
    if (!is_thorough()) GTEST_SKIP() << "it takes too many pixels for the emulator";
    expect_batch_like_cpu(Pipeline("resize(3, 100000)"), Format::named("rgba"), {{100000, 2}, {5, 7}});
    expect_batch_like_cpu(Pipeline("resize(100000, 3)"), Format::named("rgba"), {{2, 100000}, {5, 7}});
}

TEST_F(GpuFrames, AResizeAfterAFilterThatDoublesTheMostChannels) {
    if (!is_thorough()) GTEST_SKIP() << "it takes too many kernels for the emulator";
    expect_batch_like_cpu(Pipeline("unsharp(0.3) | resize(3, 2)"), {SampleType::u8, max_channels}, {{7, 3}});
}

TEST_F(GpuEmulatedFrames, ABatchOfDifferentSizesToOneSizeIsOneLaunch) {
    const long launches = calls("cuLaunchKernelEx");
    expect_batch_like_cpu(Pipeline("resize(9, 7)"), Format::named("gray"), mixed_sizes);
    EXPECT_EQ(calls("cuLaunchKernelEx") - launches, 1);
}

TEST_F(GpuFrames, TablesThatAreDroppedOutliveTheirKernels) {
    if (!is_thorough()) GTEST_SKIP() << "it takes too many pixels for the emulator";
    std::vector<Size> sizes(12);
    for (int n = 0; n < 12; ++n) sizes[n] = {300000 + n, 1};
    for (int round = 0; round < 2; ++round)
        expect_batch_like_cpu(Pipeline("resize(100000, 1)"), Format::named("gray"), sizes);
}

void expect_branches_like_cpu(Size size, const std::vector<std::pair<std::string, Format>>& wanted) {
    Random random(6);
    TestImage input(size.width, size.height, nearest("nv12"));
    input.fill_random(random);
    const DeviceTestImage source(input);
    std::vector<TestImage> expected;
    std::list<DeviceTestImage> targets;
    std::vector<Branch> branches;
    for (const auto& [text, format] : wanted) {
        const Pipeline pipeline(text);
        const TestImage blank(pipeline.output_size(size).width, pipeline.output_size(size).height, format);
        expected.push_back(on_cpu(pipeline, input, blank));
        branches.push_back({pipeline, targets.emplace_back(blank).view()});
    }
    run_branches(source.view(), branches);
    std::size_t n = 0;
    for (const DeviceTestImage& target : targets)
        EXPECT_TRUE(target.download().has_bytes_of(expected[n++])) << "branch " << n;
}

const std::vector<std::pair<std::string, Format>> frame_and_tensor = {
    {"sharpen()", nearest("nv12")},
    {"resize(scale=0.25, filter=area) | normalize(0.5, 0.25)", Format::named("rgbpf32")}};

TEST_F(GpuFrames, BranchesInOneKernel) {
    if (!is_thorough()) GTEST_SKIP() << "the emulator has the smaller case below";
    std::vector<std::pair<std::string, Format>> wanted = frame_and_tensor;
    for (const char* text : {"gamma(2) | resize(scale=1.5)", "crop(1, 1, 20, 20)", "gaussian(3)"}) {
        for (const Size size : {Size{1280, 720}, Size{333, 77}}) expect_branches_like_cpu(size, wanted);
        wanted.emplace_back(text, Format::named("rgb24"));
    }
    expect_branches_like_cpu({333, 77}, wanted);
}

TEST_F(GpuEmulatedFrames, AFrameAndATensorAreOneLaunch) {
    const long launches = calls("cuLaunchKernelEx");
    expect_branches_like_cpu({16, 72}, frame_and_tensor);
    EXPECT_EQ(calls("cuLaunchKernelEx") - launches, 1);
}

}  // namespace
