// Tests the plan that the CPU backend gives for `pixweld explain`.
#include <gmock/gmock.h>

#include "cpu/backend.hpp"
#include "runtime/pipeline_access.hpp"

namespace {

using namespace pixweld;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string cpu_plan(const char* text, const char* from, const char* to, Size size) {
    const Pipeline pipeline(text);
    return cpu::backend().describe(PipelineAccess::plan(pipeline, Format::named(from), Format::named(to)),
                                   size);
}

TEST(CpuDescribe, APointwiseChainIsOneNode) {
    EXPECT_THAT(cpu_plan("gamma(2.2)", "rgb24", "rgb24", {100, 10}),
                AllOf(StartsWith("node 1 of 1: pointwise, halo 0\n"
                                 "  read    3 x u8, as one channel since all are treated alike\n"
                                 "  table   tone Power("),
                      EndsWith("  write   3 x u8\n"
                               "bytes moved: 6000 (3000 read, 3000 written)\n")));
}

TEST(CpuDescribe, StencilsShareASlidingWindow) {
    EXPECT_EQ(cpu_plan("median(3) | sharpen()", "gray", "gray", {1000, 100}),
              "node 1 of 1: sliding window, halo 2, strips of 1000 pixels\n"
              "  read    1 x u8\n"
              "  apply   median 3x3 on 1 channel, border replicate\n"
              "  apply   sharpen 3x3 on 1 channel, border replicate\n"
              "  write   1 x u8\n"
              "bytes moved: 200000 (100000 read, 100000 written)\n");
}

TEST(CpuDescribe, TallStencilsHaveABufferDependingOnSizeAndThreads) {
    const char* text = "gaussian(20) | gaussian(20)";
    EXPECT_THAT(
        cpu_plan(text, "gray", "gray", {100, 100}),
        AllOf(HasSubstr("  write   1 x f32, a buffer\nnode 2 of 2: sliding window, halo 60"),
              Not(HasSubstr("thread")), EndsWith("bytes moved: 100000 (50000 read, 50000 written)\n")));
    EXPECT_THAT(cpu_plan(text, "gray", "gray", {4000, 4000}),
                AllOf(StartsWith("node 1 of 1: sliding window, halo 120"),
                      HasSubstr("\nthis is the plan for 1 thread; with "), HasSubstr("has 1 buffer\n")));
}

TEST(CpuDescribe, RestoringWideSamplesIsANodeOfItsOwn) {
    const Pipeline pipeline("sobel()");
    const Format format{SampleType::u32, 2, Alpha::straight};
    EXPECT_THAT(cpu::backend().describe(PipelineAccess::plan(pipeline, format, format), {10, 10}),
                HasSubstr("\nnode 2 of 2: copies the samples that no step changes, halo 0\n"));
}

TEST(CpuDescribe, AResizeFeedsTheNextNodeInCache) {
    EXPECT_EQ(cpu_plan("resize(50, 20, linear) | flip(vertical)", "rgb24", "rgb24", {100, 40}),
              "node 1 of 2: resize, halo 0, in bands as the next node needs them\n"
              "  read    3 x u8\n"
              "  apply   resize to 50x20, linear\n"
              "  write   3 x u8, in cache\n"
              "node 2 of 2: copy, halo 0, strips of 50 pixels\n"
              "  read    3 x u8, in cache\n"
              "  apply   flip top to bottom\n"
              "  write   3 x u8\n"
              "bytes moved: 15000 (12000 read, 3000 written)\n");
}

TEST(CpuDescribe, NeedsNoTapsSoTheLargestSizeIsNoProblem) {
    EXPECT_THAT(cpu_plan("resize(2000000000, 2)", "gray", "gray", {64, 2}),
                EndsWith("bytes moved: 4000000128 (128 read, 4000000000 written)\n"));
}

TEST(CpuDescribe, ACropReadsOnlyItsRegionAndKeepsTheTable) {
    EXPECT_THAT(cpu_plan("crop(10, 10, 20, 20) | gamma(2)", "gray", "gray", {100, 100}),
                AllOf(HasSubstr("  apply   crop 20x20 at (10, 10)\n  table   tone Power("),
                      EndsWith("bytes moved: 800 (400 read, 400 written)\n")));
}

TEST(CpuDescribe, YuvHasANodeAtEitherEnd) {
    EXPECT_THAT(cpu_plan("", "nv12", "rgb24", {64, 32}),
                AllOf(StartsWith("node 1 of 1: YUV to RGB, halo 1, strips of 64 pixels\n  read    nv12\n"),
                      EndsWith("  apply   matrix from 3 channels to 3\n"
                               "  write   3 x u8\n"
                               "bytes moved: 9216 (3072 read, 6144 written)\n")));
    EXPECT_THAT(cpu_plan("resize(scale=0.5)", "nv12", "nv12", {640, 360}),
                AllOf(StartsWith("node 1 of 3: YUV to RGB"), HasSubstr("in cache\nnode 2 of 3: resize"),
                      HasSubstr("in cache\nnode 3 of 3: RGB to YUV"),
                      EndsWith("  write   nv12\nbytes moved: 432000 (345600 read, 86400 written)\n")));
}

}  // namespace
