// No kernel needs more threads or shared memory than the smaller GPUs have. This needs neither a GPU nor
// NVRTC.
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/engines/resize.hpp"
#include "gpu/plan/partition.hpp"
#include "pixweld/device/jobs/frame_job.hpp"
#include "runtime/pipeline_access.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

/// A T4 (compute capability 7.5) and an RTX 3060 (8.6). GPUs of 8.9 and 12.0 have the same limits as the
/// latter.
constexpr std::array small_gpus = {GpuLimits{40, 64 << 10, 64 << 10}, GpuLimits{28, 99 << 10, 100 << 10}};

// Registers need no check: a kernel's launch bounds make the compiler fit a block into the 65,536 that all
// GPUs have.
void expect_kernel_fits(const FusedKernel& kernel, const GpuLimits& limits) {
    const auto& [chain, config] = kernel;
    EXPECT_THAT(config.threads, testing::AllOf(testing::Ge(device::warp_size), testing::Le(1024)));
    EXPECT_LE(4 * kernel.engine().shared_floats(kernel), limits.shared_per_block);
    if (config.engine != &resize_engine()) return;
    EXPECT_LE(4 * resize_cooperative_floats(chain, config, /*warps=*/1, /*long_sums=*/true),
              limits.shared_per_block);
}

void expect_chain_fits(const std::string& text, const Format& input, const Format& output) {
    SCOPED_TRACE(text + " on " + to_string(input));
    const Pipeline pipeline(text);
    for (const GpuLimits& limits : small_gpus) {
        for (const FusedKernel& kernel :
             partition(PipelineAccess::plan(pipeline, input, output).chain, limits)) {
            expect_kernel_fits(kernel, limits);
            if (const std::optional<FusedKernel> shared = for_multi_output(kernel, limits))
                expect_kernel_fits(*shared, limits);
        }
    }
}

TEST(SmallGpus, HoldTheWidestWindowsAndPixels) {
    for (const char* text :
         {"gaussian(40)", "unsharp(20)", "median(31)", "erode(31)", "bilateral(20, 5, 0.1)",
          "gamma(2.2) | median(3) | resize(9, 9) | sharpen()", "gamma(2.2) | box(3)"}) {
        for (const Format& format : {Format{SampleType::u8, 4}, Format{SampleType::u8, 8},
                                     Format{SampleType::u8, 256}, Format{SampleType::f32, 4}}) {
            expect_chain_fits(text, format, format);
        }
    }
}

TEST(SmallGpus, HoldRandomChains) {
    for (int seed = 0; seed < rounds(25); ++seed) {
        Random random(seed);
        for (const Scenario& scenario : std::array<Scenario, 4>{
                 random_filter_scenario(random), random_format_scenario(random),
                 random_geometry_scenario(random), random_nodata_scenario(random, {70, 40})}) {
            expect_chain_fits(oracle::text_of(scenario.steps), scenario.input, scenario.output);
        }
    }
}

TEST(SmallGpus, HoldEveryTransposedTile) {
    for (int channels = 1; device::TransposedTile::is_worthwhile(channels, 1); ++channels) {
        for (const int sample_size : {1, 2, 4, 8}) {
            const device::TransposedTile tile{channels, sample_size};
            EXPECT_LE(4 * tile.rows() * tile.stride(), small_gpus[0].shared_per_block);
        }
    }
}

}  // namespace
