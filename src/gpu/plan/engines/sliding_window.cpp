// The sliding-window engine: small stencils, held in registers. A warp walks down a strip of the image. Each
// lane keeps the last few rows of its own run of pixels, and gets the columns beside them from its
// neighbours.
#include "gpu/plan/engines/sliding_window.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/plan/constants.hpp"
#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld {
namespace {

using device::warp_size;

/// The configuration in which each lane has a run of so many `pixels`.
std::optional<LaunchConfig> sliding_config_with(const OpChain& chain, int pixels) {
    LaunchConfig config{.engine = &sliding_window_engine(),
                        .width = pixels,
                        .rows = values::strip_rows_for(chain.footprint().rows),
                        .threads = warp_size,
                        .prefetch = values::rows_ahead};
    const std::size_t source_run = pixels * chain.source_pixel_size();
    const std::size_t target_run = pixels * chain.target_pixel_size();
    const LaneLoad load = lane_load(chain, pixels);
    if (pixels * chain.source_channels > values::max_values_per_lane ||
        pixels * chain.widest_pixel() > tuning::sliding_window::max_values ||
        source_run > values::max_source_run_bytes || source_run % 4 != 0 || target_run % 4 != 0 ||
        (chain.integer_operations() > 0 && pixels % 2 != 0) ||
        2 * strip_width(chain, config) < warp_size * pixels ||
        !load.fits(tuning::sliding_window::max_registers)) {
        return std::nullopt;
    }
    config.cost = strip_cost(chain, config, tuning::sliding_window::row_cost + load.instructions);
    if (target_run > values::good_target_run_bytes)
        config.cost +=
            tuning::sliding_window::scattered_byte_cost * static_cast<double>(chain.target_pixel_size());
    config.max_rows = values::tallest_strip(chain.footprint().rows, config.cost < memory_cost(chain));
    // Unrolling would leave too few registers where two stages keep rows of floats.
    const auto keeps_floats = [](const FilterStage& stage) {
        return !stage.is_integer() && stage.stencil.radius_y > 0;
    };
    if (load.instructions <= tuning::sliding_window::max_unrolled_instructions &&
        std::ranges::count_if(stages_of(chain), keeps_floats) <= 1)
        config.unroll = 2;
    return config;
}

class SlidingWindowEngine final : public Engine {
public:
    std::string_view name() const override { return "sliding-window"; }

    std::string describe(const FusedKernel& kernel) const override {
        const auto& [chain, config] = kernel;
        return fmt::format("sliding-window engine, strips of {} {}", strip_width(chain, config),
                           chain.widening > 1 ? "samples" : "pixels");
    }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& /*limits*/) const override {
        if (class_of(chain) != ChainClass::stencil || chain.is_exact() || !can_slide(chain))
            return std::nullopt;
        std::optional<LaunchConfig> best;
        for (int pixels = values::max_values_per_lane; pixels > 0; pixels /= 2) {
            const std::optional<LaunchConfig> config = sliding_config_with(chain, pixels);
            if (config && (!best || config->cost < best->cost)) best = config;
        }
        return best;
    }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const auto& [chain, config] = kernel;
        const bool aligned = variant.is_aligned();
        const std::string shape = fmt::format("SlidingWindowShape<{}, {}, {}, {}>", config.width,
                                              config.prefetch, aligned, aligned ? config.unroll : 1);
        return staged_type_name({"SlidingWindow", chain.widening, {.sliding = true}, shape}, chain,
                                variant.storage);
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        return stage_constants(kernel.chain, {.sliding = true});
    }

    int shared_floats(const FusedKernel& kernel) const override {
        const auto& [chain, config] = kernel;
        return table_floats(chain) +
               values::sliding_window_shared_words(config.width, config.prefetch,
                                                   static_cast<int>(chain.source_pixel_size()),
                                                   static_cast<int>(chain.target_pixel_size()));
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        const auto& [chain, config] = kernel;
        return StencilGrid{.tile_width = strip_width(chain, config),
                           .units_per_pixel = chain.widening,
                           .has_strips = true,
                           .runs = RunSizes{config.width,
                                            {config.width * static_cast<int>(chain.source_pixel_size())},
                                            {config.width * static_cast<int>(chain.target_pixel_size())}}};
    }
};

}  // namespace

bool LaneLoad::fits(int most_registers) const {
    return registers <= most_registers &&
           tuning::sliding_window::row_cost + instructions <= tuning::sliding_window::max_instructions;
}

bool can_slide(const OpChain& chain) {
    return std::ranges::none_of(stages_of(chain), [](const FilterStage& stage) {
        const Stencil& stencil = stage.stencil;
        return stencil.kind == Stencil::Kind::bilateral ||
               std::max(stencil.radius_x, stencil.radius_y) > values::max_sliding_window_radius;
    });
}

LaneLoad lane_load(const OpChain& chain, int pixels) {
    const std::vector<FilterStage> stages = stages_of(chain);
    const std::size_t first_filter = stages.empty() ? chain.operations.size() : stages[0].index;
    double instructions = pixels * (2.0 * chain.source_channels + chain.target_channels() +
                                    pointwise_cost(chain, 0, first_filter));
    int registers = 0;
    int working = 0;
    for (const FilterStage& stage : stages) {
        const Stencil& stencil = stage.stencil;
        // A register holds two integer samples.
        const int length = stage.is_integer() ? pixels / 2 : pixels;
        const int height = 2 * stencil.radius_y + 1;
        // The samples that come from neighbouring lanes. A 3x3 cross needs them only for its middle row.
        const int halo = 2 * stencil.radius_x * chain.widening *
                         (stencil.cells() == 5 && stencil.radius_y == 1 ? 1 : height);
        // A chroma filter keeps half of the chroma columns, and only the newer rows of luma.
        const int retained_values =
            (height - 1) * length * stage.channels / (stencil.is_chroma_filter ? 2 : 1);
        instructions += length * chain.cost_at(stage.index) +
                        tuning::sliding_window::shuffle_cost * halo * stencil.count +
                        pixels * pointwise_cost(chain, stage.index + 1, stage.end);
        registers += retained_values;
        working = std::max(working, 2 * length * stage.channels + halo +
                                        (stencil.kind == Stencil::Kind::median ? height * length : 0));
        if (stencil.kind != Stencil::Kind::line) instructions += retained_values;
    }
    return {instructions, registers + working};
}

double strip_cost(const OpChain& chain, const LaunchConfig& config, double instructions) {
    const auto halo_rows = static_cast<double>(chain.footprint().rows);
    return tuning::sliding_window::stall_factor * instructions * warp_size / strip_width(chain, config) *
           (1 + halo_rows / config.rows);
}

int strip_width(const OpChain& chain, const LaunchConfig& config) {
    return values::strip_columns(static_cast<int>(chain.footprint().columns) * chain.widening, config.width);
}

const Engine& sliding_window_engine() {
    static constexpr SlidingWindowEngine engine;
    return engine;
}

}  // namespace pixweld
