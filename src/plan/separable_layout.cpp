// Which kernels the separable engine takes, and in what tiles.
#include <algorithm>

#include "core/numbers.hpp"
#include "pixweld/device/engines/separable_tile.hpp"
#include "plan/layout.hpp"
#include "plan/tuning.hpp"

namespace pixweld {
namespace {

bool is_separable(const std::vector<FilterStage>& stages) {
    const auto is_line = [](const Area& area) {
        return area.kind == Area::Kind::line ||
               (area.is_rank() && area.kind != Area::Kind::median && !area.holes);
    };
    if (stages.size() != 2 || stages[1].index != stages[0].index + 1) return false;
    const Area& down = stages[0].area;
    const Area& along = stages[1].area;
    return is_line(down) && is_line(along) && down.radius_x == 0 && along.radius_y == 0 &&
           down.count == along.count;
}

device::SeparableTile tile_of(const Kernel& kernel, const std::vector<FilterStage>& stages, int width) {
    const int filtered = stages[0].area.count;
    return {width,
            stages[1].capacity_x(Engine::separable),
            stages[0].capacity_y(Engine::separable),
            kernel.widening,
            filtered,
            stages[0].channels - filtered,
            static_cast<int>(kernel.target_pixel_size())};
}

/// For each result of a filter along one axis.
double line_cost(const FilterStage& stage, int radius) {
    return stage.area.kind == Area::Kind::line ? tuning::separable::tap_cost * (2 * radius + 1)
                                               : tuning::separable::extreme_cost;
}

}  // namespace

int separable_shared_floats(const Kernel& kernel, const Layout& layout) {
    return table_floats(kernel) + tile_of(kernel, stages_of(kernel), layout.width).size();
}

int separable_load_size(const Kernel& kernel) {
    return device::columns_per_thread(stages_of(kernel)[0].area.count) *
           static_cast<int>(kernel.source_pixel_size());
}

std::optional<Layout> separable_layout(const Kernel& kernel, const Machine& machine) {
    using device::row_group;
    const std::vector<FilterStage> stages = stages_of(kernel);
    if (!is_separable(stages)) return std::nullopt;
    const int filtered = stages[0].area.count;
    const int own_columns = device::columns_per_thread(filtered);
    const int step = kernel.widening * filtered;
    const double before = 2 * kernel.source_channels + pointwise_cost(kernel, 0, stages[0].index);
    const double after =
        kernel.target_channels() + pointwise_cost(kernel, stages[1].index + 1, stages[1].end);
    int run = round_up(divide_up(tuning::separable::run_samples, step), 4);
    while (run > 4 && run * kernel.widening * after > tuning::separable::max_instructions_after) run -= 4;
    const int load_size = separable_load_size(kernel);
    if (filtered > tuning::separable::max_filtered || load_size > tuning::separable::max_load_bytes ||
        run * kernel.widening * kernel.widest_pixel() > tuning::separable::max_run_values ||
        run * step > tuning::separable::max_run_sums ||
        own_columns * before > tuning::separable::max_instructions_before ||
        run * kernel.widening * after > tuning::separable::max_instructions_after) {
        return std::nullopt;
    }

    std::optional<Layout> best;
    for (const int threads : tuning::separable::threads) {
        const bool has_bytes =
            load_size == 4 && own_columns * filtered == 4 && step >= 3 && stages[0].channels == filtered;
        if (threads == tuning::separable::threads_for_bytes && !has_bytes) continue;
        // The widest tile whose columns the threads take in one round.
        device::SeparableTile tile = tile_of(kernel, stages, 0);
        tile.width = (threads * own_columns - tile.columns()) / kernel.widening / run * run;
        if (tile.width <= 0) continue;
        const std::optional<double> crowding =
            crowding_of(table_floats(kernel) + tile.size(), threads, machine);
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
                         (tile.width * kernel.widening));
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
