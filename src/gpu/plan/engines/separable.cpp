// Which kernels the separable engine takes, and in what tiles.
#include <algorithm>

#include "core/numbers.hpp"
#include "gpu/plan/launch_config.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/separable_tile.hpp"

namespace pixweld {
namespace {

bool is_separable(const std::vector<FilterStage>& stages) {
    const auto is_line = [](const Stencil& stencil) {
        return stencil.kind == Stencil::Kind::line ||
               (stencil.is_rank() && stencil.kind != Stencil::Kind::median && !stencil.holes);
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
            stages[1].capacity_x(Engine::separable),
            stages[0].capacity_y(Engine::separable),
            chain.widening,
            filtered,
            stages[0].channels - filtered,
            static_cast<int>(chain.target_pixel_size())};
}

/// For each result of a filter along one axis.
double line_cost(const FilterStage& stage, int radius) {
    return stage.stencil.kind == Stencil::Kind::line ? tuning::separable::tap_cost * (2 * radius + 1)
                                                     : tuning::separable::extreme_cost;
}

}  // namespace

int separable_shared_floats(const OpChain& chain, const LaunchConfig& config) {
    return table_floats(chain) + tile_of(chain, stages_of(chain), config.width).size();
}

int separable_load_size(const OpChain& chain) {
    return device::columns_per_thread(stages_of(chain)[0].stencil.count) *
           static_cast<int>(chain.source_pixel_size());
}

std::optional<LaunchConfig> separable_layout(const OpChain& chain, const GpuLimits& limits) {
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
        const bool has_bytes =
            load_size == 4 && own_columns * filtered == 4 && step >= 3 && stages[0].channels == filtered;
        if (threads == tuning::separable::threads_for_bytes && !has_bytes) continue;
        // The widest tile whose columns the threads take in one round.
        device::SeparableTile tile = tile_of(chain, stages, 0);
        tile.width = (threads * own_columns - tile.columns()) / chain.widening / run * run;
        if (tile.width <= 0) continue;
        const std::optional<double> crowding =
            crowding_of(table_floats(chain) + tile.size(), threads, limits);
        if (!crowding) continue;

        const double reads = 1 + 2.0 * tile.radius_y / row_group + (tile.carried > 0 ? 1 : 0);
        const double down = std::max(reads * (before + tuning::separable::load_cost / own_columns) +
                                         filtered * line_cost(stages[0], tile.radius_y),
                                     reads * tuning::separable::cached_byte_cost * load_size / own_columns);
        const double along = filtered * line_cost(stages[1], tile.radius_x) + after +
                             tuning::separable::stored_byte_cost * tile.target_size;
        const bool is_wide = threads == tuning::separable::threads.front();
        const double cost =
            *crowding * (is_wide ? tuning::separable::slowing_of_two_blocks : 1) *
            (along + (down * tile.columns() + tuning::separable::thread_cost * threads / row_group) /
                         (tile.width * chain.widening));
        if (best && cost >= best->cost) continue;
        best = {.engine = Engine::separable,
                .cost = cost,
                .width = tile.width,
                .rows = row_group,
                .threads = threads,
                .run = run};
    }
    return best;
}

}  // namespace pixweld
