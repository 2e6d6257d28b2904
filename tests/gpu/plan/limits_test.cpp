// No plan asks for more than the smaller GPUs have. This needs neither a GPU nor NVRTC.
#include "gpu/plan/schedule.hpp"
#include "pixweld/device/jobs/frame_job.hpp"
#include "runtime/pipeline_access.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

/// A T4 has compute capability 7.5, and an RTX 3060 has 8.6, with the limits of 8.9 and 12.0.
constexpr std::array small_machines = {GpuLimits{40, 64 << 10, 64 << 10}, GpuLimits{28, 99 << 10, 100 << 10}};

// A kernel's launch bounds make the compiler fit a block's registers into the 65,536 that all GPUs have.
void expect_part_fits(const FusedKernel& part, const GpuLimits& limits) {
    const auto& [chain, config] = part;
    if (!config.takes_frames()) {
        const cuda::Schedule schedule = cuda::choose_schedule(part);
        EXPECT_LE(schedule.shared_bytes, static_cast<unsigned>(limits.shared_per_block));
        EXPECT_THAT(schedule.threads, testing::AllOf(testing::Ge(device::warp_size), testing::Le(1024)));
        return;
    }
    EXPECT_THAT(config.threads, testing::AllOf(testing::Ge(device::warp_size), testing::Le(1024)));
    if (config.engine == Engine::gather) return;
    const bool resizes = config.engine == Engine::resize;
    EXPECT_LE(4 * frame_shared_floats(chain, config, resizes ? device::chunks_at_once : 1),
              limits.shared_per_block);
    EXPECT_LE(resizes ? 4 * team_shared_floats(chain, config, 1, true) : 0, limits.shared_per_block);
}

void expect_chain_fits(const std::string& text, const Format& input, const Format& output) {
    SCOPED_TRACE(text + " on " + to_string(input));
    const Pipeline pipeline(text);
    for (const GpuLimits& limits : small_machines) {
        for (const FusedKernel& part :
             partition(PipelineAccess::plan(pipeline, input, output).chain, limits)) {
            expect_part_fits(part, limits);
            if (const std::optional<FusedKernel> shared = for_shared_launch(part, limits))
                expect_part_fits(*shared, limits);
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
                 random_reshape_scenario(random), random_nodata_scenario(random, {70, 40})}) {
            expect_chain_fits(oracle::text_of(scenario.steps), scenario.input, scenario.output);
        }
    }
}

TEST(SmallGpus, HoldEveryTurnedTile) {
    for (int channels = 1; device::TurnedTile::suits(channels, 1); ++channels) {
        for (const int sample_size : {1, 2, 4, 8}) {
            const device::TurnedTile tile{channels, sample_size};
            EXPECT_LE(4 * tile.rows() * tile.stride(), small_machines[0].shared_per_block);
        }
    }
}

}  // namespace
