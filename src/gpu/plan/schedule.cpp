#include "gpu/plan/schedule.hpp"

#include <algorithm>

#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/program.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::cuda {
namespace {

/// With a full batch of jobs, this many still fit in the 4 KB that every driver allows for parameters.
constexpr std::size_t max_inline_constants =
    (4096 - sizeof(device::InlineJobs<device::PointwiseJob>)) / sizeof(float) - 2;

unsigned bytes_of(int floats) { return static_cast<unsigned>(floats * sizeof(float)); }

bool fits_in_registers(const OpChain& chain) {
    std::size_t constants = 0;
    int instructions = 0;
    for (const Operation& operation : chain.operations) {
        constants += constants_of(operation.primitive).size();
        instructions += cost_of(operation.primitive);
    }
    return chain.widest_pixel() <= tuning::stream::max_channels &&
           chain.operations.size() <= tuning::stream::max_operations && constants <= max_inline_constants &&
           instructions <= tuning::stream::max_instructions;
}

/// Grows until the larger side moves in 16-byte accesses and the smaller in whole words, or to a limit.
int pixels_per_run(const OpChain& chain) {
    const std::size_t larger = std::max(chain.source_pixel_size(), chain.target_pixel_size());
    const std::size_t smaller = std::min(chain.source_pixel_size(), chain.target_pixel_size());
    int pixels = 1;
    while ((pixels * larger % 16 != 0 || pixels * smaller % 4 != 0) &&
           2 * chain.source_pixel_size() * pixels <= tuning::stream::max_source_run_bytes &&
           2 * chain.target_pixel_size() * pixels <= values::good_target_run_bytes &&
           4 * chain.cost() * pixels <= tuning::stream::max_instructions) {
        pixels *= 2;
    }
    return pixels;
}

Schedule stream_schedule(const OpChain& chain) {
    if (!fits_in_registers(chain)) {
        using device::Program;
        return {true, Program::tile_samples / chain.widest_pixel(), 1, Program::threads,
                Program::shared_bytes};
    }
    const int pixels = pixels_per_run(chain);
    const std::size_t run_bytes = pixels * (chain.source_pixel_size() + chain.target_pixel_size());
    int runs = 1;
    // The kernel holds one more copy of the chain, for runs at edges.
    while (runs < tuning::stream::max_runs_per_thread &&
           runs * run_bytes < tuning::stream::bytes_per_thread &&
           (2 * runs + 1) * chain.cost() * pixels <= tuning::stream::max_instructions) {
        runs *= 2;
    }
    return {false, pixels, runs, tuning::stream::threads, bytes_of(table_floats(chain))};
}

}  // namespace

Schedule choose_schedule(const FusedKernel& part) {
    const auto& [chain, config] = part;
    switch (config.engine) {
        case Engine::stream: return stream_schedule(chain);
        case Engine::march:
            return {false, strip_width(chain, config), 1, config.threads,
                    bytes_of(march_shared_floats(chain, config))};
        case Engine::tile: return {false, 1, 1, config.threads, bytes_of(tile_shared_floats(chain, config))};
        case Engine::separable:
            return {false, 1, 1, config.threads, bytes_of(separable_shared_floats(chain, config))};
        default: return {false, 1, 1, device::sample_threads, 0};
    }
}

}  // namespace pixweld::cuda
