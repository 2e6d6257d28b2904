// The separable engine: a vertical and then a horizontal filter of any radius, such as a Gaussian blur or a
// square erosion. Threads filter down the columns straight from global memory into a tile in shared memory,
// and then along the tile's rows.
#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "gpu/plan/constants.hpp"
#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"
#include "pixweld/device/jobs/separable_tile.hpp"

namespace pixweld {
namespace {

/// Whether the stages are a vertical line filter, directly followed by a horizontal one on the same channels.
bool is_separable(const std::vector<FilterStage>& stages) {
    const auto is_line = [](const Stencil& stencil) {
        return stencil.kind == Stencil::Kind::line ||
               (stencil.is_rank() && stencil.kind != Stencil::Kind::median && !stencil.nodata_samples);
    };
    if (stages.size() != 2 || stages[1].index != stages[0].index + 1) return false;
    const Stencil& down = stages[0].stencil;
    const Stencil& along = stages[1].stencil;
    return is_line(down) && is_line(along) && down.radius_x == 0 && along.radius_y == 0 &&
           down.count == along.count;
}

device::SeparableTile tile_of(const OpChain& chain, const std::vector<FilterStage>& stages, int width) {
    const int filtered = stages[0].stencil.count;
    return {width,
            stages[1].capacity_x(),
            stages[0].capacity_y(),
            chain.widening,
            filtered,
            stages[0].channels - filtered,
            static_cast<int>(chain.target_pixel_size())};
}

/// Instructions for each result of a one-dimensional filter.
double line_cost(const FilterStage& stage, int radius) {
    return stage.stencil.kind == Stencil::Kind::line ? tuning::separable::tap_cost * (2 * radius + 1)
                                                     : tuning::separable::extreme_cost;
}

/// The bytes that a thread loads from each row of the source.
int separable_load_size(const OpChain& chain) {
    return device::columns_per_thread(stages_of(chain)[0].stencil.count) *
           static_cast<int>(chain.source_pixel_size());
}

std::optional<LaunchConfig> cheapest_separable_config(const OpChain& chain, const GpuLimits& limits) {
    using device::row_group;
    const std::vector<FilterStage> stages = stages_of(chain);
    if (!is_separable(stages)) return std::nullopt;
    const int filtered = stages[0].stencil.count;
    const int own_columns = device::columns_per_thread(filtered);
    const int step = chain.widening * filtered;
    const double before = 2 * chain.source_channels + pointwise_cost(chain, 0, stages[0].index);
    const double after = chain.target_channels() + pointwise_cost(chain, stages[1].index + 1, stages[1].end);
    int run = round_up(divide_up(tuning::separable::run_samples, step), 4);
    while (run > 4 && run * chain.widening * after > tuning::separable::max_instructions_after) run -= 4;
    const int load_size = separable_load_size(chain);
    if (filtered > tuning::separable::max_filtered || load_size > tuning::separable::max_load_bytes ||
        run * chain.widening * chain.widest_pixel() > tuning::separable::max_run_values ||
        run * step > tuning::separable::max_run_sums ||
        own_columns * before > tuning::separable::max_instructions_before ||
        run * chain.widening * after > tuning::separable::max_instructions_after) {
        return std::nullopt;
    }

    std::optional<LaunchConfig> best;
    for (const int threads : tuning::separable::threads) {
        const bool loads_interleaved_bytes =
            load_size == 4 && own_columns * filtered == 4 && step >= 3 && stages[0].channels == filtered;
        if (threads == tuning::separable::threads_for_bytes && !loads_interleaved_bytes) continue;
        // The widest tile for which the threads can take all source columns, halo included, in one round.
        device::SeparableTile tile = tile_of(chain, stages, 0);
        tile.width = (threads * own_columns - tile.columns()) / chain.widening / run * run;
        if (tile.width <= 0) continue;
        const std::optional<double> slowdown =
            occupancy_slowdown(table_floats(chain) + tile.size(), threads, limits);
        if (!slowdown) continue;

        const double reads = 1 + 2.0 * tile.radius_y / row_group + (tile.carried > 0 ? 1 : 0);
        const double down = std::max(reads * (before + tuning::separable::load_cost / own_columns) +
                                         filtered * line_cost(stages[0], tile.radius_y),
                                     reads * tuning::separable::cached_byte_cost * load_size / own_columns);
        const double along = filtered * line_cost(stages[1], tile.radius_x) + after +
                             tuning::separable::stored_byte_cost * tile.target_size;
        const bool is_largest_block = threads == tuning::separable::threads.front();
        const double cost =
            *slowdown * (is_largest_block ? tuning::separable::two_block_slowdown : 1) *
            (along + (down * tile.columns() + tuning::separable::thread_cost * threads / row_group) /
                         (tile.width * chain.widening));
        if (best && cost >= best->cost) continue;
        best = {.engine = &separable_engine(),
                .cost = cost,
                .width = tile.width,
                .rows = row_group,
                .threads = threads,
                .run_length = run};
    }
    return best;
}

class SeparableEngine final : public Engine {
public:
    std::string_view name() const override { return "separable"; }

    std::string describe(const FusedKernel& kernel) const override {
        return fmt::format("separable engine, tiles of {}x{}", kernel.config.width, kernel.config.rows);
    }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& limits) const override {
        if (class_of(chain) != ChainClass::stencil || chain.is_exact()) return std::nullopt;
        return cheapest_separable_config(chain, limits);
    }

    double unhidden_share() const override { return tuning::plan::unhidden_share_of_tiles; }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const auto& [chain, config] = kernel;
        const std::string shape = fmt::format("SeparableShape<{}, {}, {}, {}>", config.width, config.threads,
                                              config.run_length, variant.is_aligned());
        return staged_type_name({"Separable", chain.widening, {}, shape}, chain, variant.storage);
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        return stage_constants(kernel.chain, {});
    }

    int shared_floats(const FusedKernel& kernel) const override {
        const auto& [chain, config] = kernel;
        return table_floats(chain) + tile_of(chain, stages_of(chain), config.width).size();
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        StencilGrid tiles{.tile_width = kernel.config.width};
        // The aligned variant needs only loads that are a half-word or whole words, and takes any width.
        if (const int bytes = separable_load_size(kernel.chain); bytes == 2 || bytes % 4 == 0)
            tiles.runs = RunSizes{.pixels = 1, .source_bytes = {bytes}, .target_bytes = {}};
        return tiles;
    }
};

}  // namespace

const Engine& separable_engine() {
    static constexpr SeparableEngine engine;
    return engine;
}

}  // namespace pixweld
