// No plan asks for more than the smaller GPUs have. This needs neither a GPU nor NVRTC.
#include "cuda/schedule.hpp"
#include "pixweld/device/engines/frame_job.hpp"
#include "runtime/pipeline_access.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

/// A T4 has compute capability 7.5, and an RTX 3060 has 8.6, with the limits of 8.9 and 12.0.
constexpr std::array small_machines = {Machine{40, 64 << 10, 64 << 10}, Machine{28, 99 << 10, 100 << 10}};

// A kernel's launch bounds make the compiler fit a block's registers into the 65,536 that all GPUs have.
void expect_part_fits(const Part& part, const Machine& machine) {
    const auto& [kernel, layout] = part;
    if (!layout.takes_frames()) {
        const cuda::Schedule schedule = cuda::choose_schedule(part);
        EXPECT_LE(schedule.shared_bytes, static_cast<unsigned>(machine.shared_per_block));
        EXPECT_THAT(schedule.threads, testing::AllOf(testing::Ge(device::warp_size), testing::Le(1024)));
        return;
    }
    EXPECT_THAT(layout.threads, testing::AllOf(testing::Ge(device::warp_size), testing::Le(1024)));
    if (layout.engine == Engine::gather) return;
    const bool resizes = layout.engine == Engine::resize;
    EXPECT_LE(4 * frame_shared_floats(kernel, layout, resizes ? device::chunks_at_once : 1),
              machine.shared_per_block);
    EXPECT_LE(resizes ? 4 * team_shared_floats(kernel, layout, 1, true) : 0, machine.shared_per_block);
}

void expect_chain_fits(const std::string& text, const Format& input, const Format& output) {
    SCOPED_TRACE(text + " on " + to_string(input));
    const Pipeline pipeline(text);
    for (const Machine& machine : small_machines) {
        for (const Part& part : partition(PipelineAccess::plan(pipeline, input, output).kernel, machine)) {
            expect_part_fits(part, machine);
            if (const std::optional<Part> shared = for_shared_launch(part, machine))
                expect_part_fits(*shared, machine);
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
