// How chains are simplified and partitioned, and when a GPU is chosen. This needs no CUDA toolkit.
#include "gpu/plan/partition.hpp"

#include <gmock/gmock.h>

#include "runtime/pipeline_access.hpp"
#include "runtime/time_estimate.hpp"

namespace {

using namespace pixweld;
using testing::ElementsAre;
using testing::HasSubstr;

Plan plan_of(const std::string& text, const char* input, const char* output) {
    return PipelineAccess::plan(Pipeline(text), Format::named(input), Format::named(output));
}

TEST(Plan, SeesChannelsThatAreTreatedAlikeAsOne) {
    EXPECT_EQ(describe_kernels(plan_of("exposure(1.5) | invert()", "bgr24", "bgr24"), {10, 1}),
              "kernel 1 of 1: pointwise engine, halo 0\n"
              "  read    3 x u8, blue first, as one channel since all are treated alike\n"
              "  apply   tone Scale(1.5) on 1 channel\n"
              "  apply   tone Affine(-1, 255) on 1 channel\n"
              "  write   3 x u8, blue first\n"
              "bytes moved: 60 (30 read, 30 written)\n");
    EXPECT_EQ(plan_of("exposure(2)", "rgb24", "bgr24").chain.widening, 1);
    EXPECT_EQ(plan_of("exposure(2)", "rgba", "rgba").chain.widening, 1);
    EXPECT_EQ(plan_of("linear([1, 2, 3])", "rgb24", "rgb24").chain.widening, 1);
}

TEST(Plan, TabulatesCurvesOnBytesUpToTheFirstMatrix) {
    EXPECT_EQ(describe_kernels(plan_of("gamma(0.5) | gray() | gamma(2)", "bgra", "gray"), {1, 1}),
              "kernel 1 of 1: pointwise engine, halo 0\n"
              "  read    4 x u8, blue first, straight alpha in channel 3\n"
              "  apply   select [2, 1, 0, 3]\n"
              "  table   tone Power(0.003921569, 255, 2) on 3 channels\n"
              "  apply   matrix from 3 channels to 1\n"
              "  apply   tone Power(0.003921569, 255, 0.5) on 1 channel\n"
              "  apply   select [0]\n"
              "  write   1 x u8\n"
              "bytes moved: 5 (4 read, 1 written)\n");
    EXPECT_FALSE(plan_of("gamma(2)", "gray16", "gray16").chain.has_table());
    EXPECT_FALSE(plan_of("exposure(2)", "gray", "gray").chain.has_table());
}

TEST(Plan, CopiesWhatNoStepChanges) {
    EXPECT_THAT(plan_of("invert()", "rgba", "argb").chain.copied_channels, ElementsAre(3, -1, -1, -1));
    EXPECT_TRUE(
        plan_of("channels([2, 1, 0]) | channels([2, 1, 0])", "rgb24", "rgb24").chain.operations.empty());
    const Plan identity = plan_of("exposure(1)", "rgba", "rgba");
    EXPECT_FALSE(identity.effects.changes_values);
    EXPECT_TRUE(identity.keeps_channels());
    EXPECT_FALSE(identity.chain.resamples());
    EXPECT_FALSE(plan_of("channels([2, 1, 0])", "rgb24", "rgb24").keeps_channels());
}

std::vector<std::string_view> engines_of(const Plan& plan, const GpuLimits& limits = {},
                                         const PartitionOptions& options = {}) {
    std::vector<std::string_view> engines;
    for (const FusedKernel& kernel : partition(plan.chain, limits, options))
        engines.push_back(kernel.engine().name());
    return engines;
}

TEST(Partition, FusesSmallWindowsAndAddsTheirHalos) {
    const Plan photo = plan_of("median(3) | exposure(1.5) | sharpen()", "rgb24", "rgb24");
    EXPECT_EQ(describe_kernels(photo, {10, 1}),
              "kernel 1 of 1: sliding-window engine, strips of 480 samples, halo 2\n"
              "  read    3 x u8, as one channel since all are treated alike\n"
              "  apply   median 3x3 on 1 channel, border replicate\n"
              "  apply   tone Scale(1.5) on 1 channel\n"
              "  apply   sharpen 3x3 on 1 channel, border replicate\n"
              "  write   3 x u8\n"
              "bytes moved: 60 (30 read, 30 written)\n");
    EXPECT_EQ(engines_of(photo, {}, {.fuse = false}).size(), 3);
    EXPECT_THAT(describe_kernels(plan_of("box([5, 3])", "gray", "gray"), {1, 1}),
                HasSubstr("halo 2 across and 1 down"));
}

TEST(Partition, ChoosesTheEngineByTheWindow) {
    const auto engines = [](const char* text) { return engines_of(plan_of(text, "rgb24", "rgb24")); };
    EXPECT_THAT(engines("gaussian(0.5)"), ElementsAre("sliding-window"));
    EXPECT_THAT(engines("gaussian(2) | gamma(2)"), ElementsAre("separable"));
    EXPECT_THAT(engines("bilateral(3, 2, 0.1) | gray()"), ElementsAre("tile"));
    EXPECT_THAT(engines("gaussian(100)"), ElementsAre("tile", "tile"));
    // A wrapped border needs the previous filter's results from the far side of the image.
    EXPECT_THAT(engines("sharpen() | sharpen(border=wrap)"), ElementsAre("sliding-window", "sliding-window"));
    EXPECT_THAT(engines("sharpen(border=wrap) | sharpen()"), ElementsAre("sliding-window"));
}

TEST(Partition, KeepsItsEngineWithAlphaNodataOrAFifthChannel) {
    for (const Format& format : {Format::named("rgba"), {.channels = 3, .nodata = 0}, {SampleType::u16, 5}}) {
        for (const auto& [text, engine] :
             {std::pair{"median(3) | exposure(1.5) | sharpen()", "sliding-window"},
              {"gaussian(2)", "separable"},
              {"erode(9)", "separable"},
              {"resize(scale=0.5)", "resize"}}) {
            EXPECT_THAT(engines_of(PipelineAccess::plan(Pipeline(text), format, format)), ElementsAre(engine))
                << text << " on " << to_string(format);
        }
    }
}

TEST(Partition, RanksIntegersThatHaveNodataWithoutMarkingIt) {
    const Format format{.nodata = 7};
    EXPECT_THAT(
        describe_kernels(PipelineAccess::plan(Pipeline("median(3) | erode(3)"), format, format), {1, 1}),
        testing::AllOf(HasSubstr("replicate, without 7"), testing::Not(HasSubstr("tone"))));
}

TEST(Partition, KeepsIntegersInABufferWhileTheyAreExact) {
    EXPECT_THAT(describe_kernels(plan_of("median(3) | gaussian(100)", "gray16", "gray16"), {1, 1}),
                testing::AllOf(HasSubstr("write   1 x u16, a buffer"), HasSubstr("write   1 x f32, a buffer"),
                               HasSubstr("bytes moved: 16 (8 read, 8 written)")));
}

TEST(Partition, FindsAWayWithLittleSharedMemory) {
    const GpuLimits small{1, 16 << 10, 16 << 10};
    for (const char* text :
         {"gaussian(200)", "bilateral(127, 9, 1) | median(31)", "unsharp(50) | box(255)"}) {
        for (const FusedKernel& kernel : partition(plan_of(text, "rgba64", "rgba64").chain, small)) {
            EXPECT_NE(kernel.engine().name(), "separable") << text;
            if (kernel.engine().name() != "tile") continue;
            EXPECT_LE(4 * kernel.engine().shared_floats(kernel), small.shared_per_block) << text;
        }
    }
}

TEST(Partition, CostsNoMoreThanInProportionToABlursRadius) {
    const auto cost = [](int sigma) {
        double total = 0;
        for (const FusedKernel& kernel :
             partition(plan_of("gaussian(" + std::to_string(sigma) + ")", "rgb24", "rgb24").chain))
            total += kernel.config.cost;
        return total;
    };
    for (const int sigma : {5, 10, 20, 40, 80}) EXPECT_LT(cost(2 * sigma), 2.5 * cost(sigma)) << sigma;
}

TEST(Partition, UnpacksFiltersResizesAndPacksInOneKernel) {
    for (const auto& [text, input, output] :
         {std::array{"", "v210", "rgb24"},
          {"gaussian(1, radius=2) | exposure(1.5) | sharpen()", "nv12", "yuv420p"},
          {"resize(640, 360, area) | normalize(0.5, 0.25)", "nv12", "rgbpf32"},
          {"crop(1, 1, 99, 99) | resize(width=64) | flip(horizontal) | sharpen()", "rgb24", "bgra"}}) {
        EXPECT_EQ(partition(plan_of(text, input, output).chain).size(), 1) << text;
    }
}

TEST(Plan, ShrinksOneAxisBeforeItEnlargesTheOther) {
    const auto described = [](const char* text, Size size) {
        return describe_kernels(PipelineAccess::plan(Pipeline(text), Format{}, Format{}, size), size);
    };
    EXPECT_THAT(described("resize(3, 100000)", {100000, 2}), HasSubstr("resize to a width of 3,"));
    EXPECT_THAT(described("resize(100000, 3)", {2, 100000}), HasSubstr("resize to a height of 3,"));
    EXPECT_THAT(described("resize(2160, 3840)", {3840, 2160}), HasSubstr("kernel 1 of 1"));
}

TEST(DeviceChoice, OpensAGpuForHeavyWorkOnly) {
    const Plan light = plan_of("exposure(1.5)", "rgb24", "rgb24");
    const Plan heavy = plan_of("transfer(pq, hlg) | gamma(1.2) | transfer(hlg, srgb)", "rgb48", "rgb48");
    EXPECT_FALSE(estimate_times(light, 35e6, 2, /*pinned=*/true).favours_gpu());
    EXPECT_FALSE(estimate_times(heavy, 1e6, 2, /*pinned=*/true).favours_gpu());
    EXPECT_TRUE(estimate_times(heavy, 1e9, 16, /*pinned=*/true).favours_gpu());
}

TEST(DeviceChoice, KnowsThatTheCpuRanksBytesFasterThanFloats) {
    constexpr double frames = 4 * 3840 * 2160;
    EXPECT_FALSE(
        estimate_times(plan_of("median(9)", "rgb24", "rgb24"), frames, 2, /*pinned=*/true).favours_gpu());
    EXPECT_TRUE(
        estimate_times(plan_of("median(9)", "rgbpf32", "rgbpf32"), frames, 2, /*pinned=*/true).favours_gpu());
}

}  // namespace
