// What the march engine can hold in registers, and what it then costs.
#include <algorithm>

#include "gpu/plan/launch_config.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld {
namespace {

using device::warp_size;

std::optional<LaunchConfig> with_pixels(const OpChain& chain, int pixels) {
    LaunchConfig config{.engine = Engine::march,
                        .width = pixels,
                        .rows = values::strip_rows_for(chain.footprint().rows),
                        .threads = warp_size,
                        .ahead = values::rows_ahead};
    const std::size_t source_run = pixels * chain.source_pixel_size();
    const std::size_t target_run = pixels * chain.target_pixel_size();
    const MarchLoad load = march_load(chain, pixels);
    if (pixels * chain.source_channels > values::max_values_per_lane ||
        pixels * chain.widest_pixel() > tuning::march::max_values ||
        source_run > values::max_source_run_bytes || source_run % 4 != 0 || target_run % 4 != 0 ||
        (chain.integer_operations() > 0 && pixels % 2 != 0) ||
        2 * strip_width(chain, config) < warp_size * pixels || !load.fits(tuning::march::max_registers)) {
        return std::nullopt;
    }
    config.cost = march_cost(chain, config, tuning::march::row_cost + load.instructions);
    if (target_run > values::good_target_run_bytes)
        config.cost += tuning::march::scattered_byte_cost * static_cast<double>(chain.target_pixel_size());
    config.tallest = values::tallest_strip(chain.footprint().rows, config.cost < memory_cost(chain));
    // Two stages that keep rows of floats would then have too few registers.
    const auto keeps_floats = [](const FilterStage& stage) {
        return !stage.is_integer() && stage.stencil.radius_y > 0;
    };
    if (load.instructions <= tuning::march::max_unrolled_instructions &&
        std::ranges::count_if(stages_of(chain), keeps_floats) <= 1)
        config.unrolled = 2;
    return config;
}

}  // namespace

bool MarchLoad::fits(int most_registers) const {
    return registers <= most_registers &&
           tuning::march::row_cost + instructions <= tuning::march::max_instructions;
}

bool can_march(const OpChain& chain) {
    return std::ranges::none_of(stages_of(chain), [](const FilterStage& stage) {
        const Stencil& stencil = stage.stencil;
        return stencil.kind == Stencil::Kind::bilateral ||
               std::max(stencil.radius_x, stencil.radius_y) > values::max_march_radius;
    });
}

MarchLoad march_load(const OpChain& chain, int pixels) {
    const std::vector<FilterStage> stages = stages_of(chain);
    const std::size_t first_filter = stages.empty() ? chain.operations.size() : stages[0].index;
    double instructions = pixels * (2.0 * chain.source_channels + chain.target_channels() +
                                    pointwise_cost(chain, 0, first_filter));
    int registers = 0;
    int working = 0;
    for (const FilterStage& stage : stages) {
        const Stencil& stencil = stage.stencil;
        const int length = stage.is_integer() ? pixels / 2 : pixels;
        const int height = 2 * stencil.radius_y + 1;
        const int halo = 2 * stencil.radius_x * chain.widening *
                         (stencil.cells() == 5 && stencil.radius_y == 1 ? 1 : height);
        // A chroma filter keeps half of the chroma's columns, and only the newer rows of luma.
        const int kept = (height - 1) * length * stage.channels / (stencil.fixed ? 2 : 1);
        instructions += length * chain.cost_at(stage.index) +
                        tuning::march::shuffle_cost * halo * stencil.count +
                        pixels * pointwise_cost(chain, stage.index + 1, stage.end);
        registers += kept;
        working = std::max(working, 2 * length * stage.channels + halo +
                                        (stencil.kind == Stencil::Kind::median ? height * length : 0));
        if (stencil.kind != Stencil::Kind::line) instructions += kept;
    }
    return {instructions, registers + working};
}

double march_cost(const OpChain& chain, const LaunchConfig& config, double instructions) {
    const auto halo_rows = static_cast<double>(chain.footprint().rows);
    return tuning::march::stalling * instructions * warp_size / strip_width(chain, config) *
           (1 + halo_rows / config.rows);
}

int strip_width(const OpChain& chain, const LaunchConfig& config) {
    return values::strip_columns(static_cast<int>(chain.footprint().columns) * chain.widening, config.width);
}

int march_shared_floats(const OpChain& chain, const LaunchConfig& config) {
    return table_floats(chain) + values::march_words(config.width, config.ahead,
                                                     static_cast<int>(chain.source_pixel_size()),
                                                     static_cast<int>(chain.target_pixel_size()));
}

std::optional<LaunchConfig> march_layout(const OpChain& chain) {
    if (!can_march(chain)) return std::nullopt;
    std::optional<LaunchConfig> best;
    for (int pixels = values::max_values_per_lane; pixels > 0; pixels /= 2) {
        const std::optional<LaunchConfig> config = with_pixels(chain, pixels);
        if (config && (!best || config->cost < best->cost)) best = config;
    }
    return best;
}

}  // namespace pixweld
