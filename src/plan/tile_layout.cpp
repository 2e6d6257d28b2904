// The tile that suits a kernel: a large one recomputes little halo, and a small one leaves room for the other
// blocks that hide its waiting.
#include <algorithm>

#include "core/numbers.hpp"
#include "pixweld/device/engines/area.hpp"
#include "plan/layout.hpp"
#include "plan/tuning.hpp"

namespace pixweld {
namespace {

using device::row_group;

constexpr double sector_bytes = 32;

struct Region {
    int width;
    int rows;
};

/// See device::SlicedMedian.
bool is_sliced(const FilterStage& stage) {
    return stage.area.kind == Area::Kind::median && stage.area.cells() > device::max_network_cells &&
           !stage.sorts_widely();
}

bool is_paired(const FilterStage& stage) {
    return stage.area.kind == Area::Kind::median && stage.is_integer() && stage.area.shape == Shape::square &&
           !is_sliced(stage);
}

/// What each stage reads, and last what the tile writes. A line's rows follow its radius if `exact`.
std::vector<Region> regions_of(const std::vector<FilterStage>& stages, const Layout& layout, bool exact) {
    std::vector<Region> regions(stages.size() + 1, {layout.width, layout.rows});
    for (std::size_t n = stages.size(); n-- > 0;) {
        regions[n + 1].rows = round_up(regions[n + 1].rows, row_group);
        const int radius = exact ? stages[n].area.radius_y : stages[n].capacity_y(Engine::tile);
        const int halo = layout.piece > 0 ? layout.piece - 1 : 2 * radius;
        regions[n] = {regions[n + 1].width + 2 * stages[n].capacity_x(Engine::tile),
                      regions[n + 1].rows + halo};
    }
    return regions;
}

int shared_floats(const Kernel& kernel, const std::vector<FilterStage>& stages, const Layout& layout,
                  const std::vector<Region>& regions) {
    const auto size = [&](int channels, const Region& region) {
        return device::tile_floats(layout.bands * channels, region.width, region.rows);
    };
    int most = 0;
    for (std::size_t n = 0; n < stages.size(); ++n) {
        const FilterStage& stage = stages[n];
        const bool changed = n + 1 < stages.size() && stage.end > stage.index + 1;
        const Region input = {regions[n].width,
                              round_up(regions[n].rows, is_sliced(stage) ? device::sliced_rows : 1)};
        most = std::max(most, size(stage.channels, regions[n + 1]) +
                                  std::max(size(stage.channels, input),
                                           changed ? size(stage.channels_after, regions[n + 1]) : 0));
    }
    return table_floats(kernel) + most;
}

/// A block's instructions, where its items do not go evenly into rounds.
double in_rounds(const Layout& layout, int items, double cost) {
    // Warps without an item leave their turns to other blocks, but not all of those are taken.
    return (0.6 * round_up(items, device::warp_size) + 0.4 * round_up(items, layout.threads)) *
           (cost + tuning::tile::item_cost);
}

double filter_cost(const Kernel& kernel, const FilterStage& stage, const Layout& layout,
                   const Region& result) {
    const Area& area = stage.area;
    const int planes = layout.bands * area.count;
    const int cells = (2 * stage.capacity_x(Engine::tile) + 1) * (2 * stage.capacity_y(Engine::tile) + 1);
    if (area.kind == Area::Kind::line && area.radius_y > 0) {
        return in_rounds(layout, planes * divide_up(result.width, 4) * result.rows / row_group,
                         36.0 * cells + 20);
    }
    if (area.kind == Area::Kind::line || area.kind == Area::Kind::dense) {
        const int items = planes * divide_up(result.width, layout.run) * result.rows;
        return in_rounds(layout, area.kind == Area::Kind::dense ? round_up(items, layout.threads) : items,
                         (layout.run + 2.5) * cells + (layout.run / 2.0 + 6) * (2 * area.radius_y + 1));
    }
    if (is_sliced(stage)) {
        const int radius = area.radius_x;
        const int stack = device::sliced_stack(radius);
        const auto bits = static_cast<double>(8 * size_of(stage.ranked));
        return in_rounds(layout,
                         planes * (result.width + 2 * radius) *
                             divide_up(result.rows + 2 * radius, device::sliced_rows),
                         device::sliced_rows * tuning::tile::turned_cell_cost) +
               in_rounds(layout, planes * result.width * result.rows / stack,
                         stack * bits * tuning::tile::counted_word_cost * device::sliced_words(radius));
    }
    const bool joint = area.kind == Area::Kind::bilateral;
    const double loads = area.cells() * (1 + (layout.stack - 1.0) / (2 * area.radius_y + 1));
    const double share = (area.is_rank() ? tuning::tile::comparison_cost : 1) / (is_paired(stage) ? 2 : 1);
    const double each =
        stage.sorts_widely() ? tuning::tile::widely_sorted_cost : kernel.cost_at(stage.index) / area.count;
    return in_rounds(layout, (joint ? layout.bands : planes) * result.width * result.rows / layout.stack,
                     (layout.stack * (share * each + 1) + 2 * loads) * (joint ? area.count : 1));
}

/// Of reading or writing `region`, whose rows each start and end inside a sector of memory.
double transfer_cost(const Kernel& kernel, const Layout& layout, const Region& region,
                     std::size_t pixel_size) {
    const bool all_bands = layout.bands == separate_bands(kernel);
    const int bytes = layout.bands * static_cast<int>(pixel_size);
    const double per_pixel =
        (device::moves_in_runs(all_bands, bytes) ? tuning::tile::item_cost / 4
                                                 : layout.bands * tuning::tile::single_cost) +
        (all_bands ? 0 : tuning::tile::sector_cost * (1 + bytes / sector_bytes));
    return region.rows * (region.width * per_pixel + 4 * tuning::tile::sector_cost);
}

std::optional<double> cost_of(const Kernel& kernel, const std::vector<FilterStage>& stages,
                              const Layout& layout, const Machine& machine) {
    const std::vector<Region> regions = regions_of(stages, layout, false);
    const std::optional<double> crowding =
        crowding_of(shared_floats(kernel, stages, layout, regions), layout.threads, machine);
    if (!crowding) return std::nullopt;

    const auto over = [&](const Region& region, double per_pixel) {
        return per_pixel * layout.bands * region.width * region.rows;
    };
    const int reads = layout.piece > 0 ? divide_up(2 * stages[0].area.radius_y + 1, layout.piece) : 1;
    double cost = tuning::tile::thread_cost * layout.threads +
                  transfer_cost(kernel, layout, regions.back(), kernel.target_pixel_size()) +
                  reads * (transfer_cost(kernel, layout, regions[0], kernel.source_pixel_size()) +
                           over(regions[0], tuning::tile::cell_cost * stages[0].channels +
                                                pointwise_cost(kernel, 0, stages[0].index)));
    for (std::size_t n = 0; n < stages.size(); ++n) {
        const FilterStage& stage = stages[n];
        const bool changed = n + 1 < stages.size() && stage.end > stage.index + 1;
        const int cells = 2 * stage.channels - stage.area.count + (changed ? stage.channels_after : 0);
        cost += filter_cost(kernel, stage, layout, regions[n + 1]) +
                over(regions[n + 1],
                     tuning::tile::cell_cost * cells + pointwise_cost(kernel, stage.index + 1, stage.end));
    }
    const int bands = separate_bands(kernel);
    const double per_pixel = cost * divide_up(bands, layout.bands) / (layout.width * layout.rows * bands);
    return per_pixel +
           (*crowding - 1) * std::min(per_pixel, tuning::tile::waiting_cost * kernel.source_channels +
                                                     tuning::tile::looping_share * per_pixel);
}

/// As many results as share their loads, without unrolling more than the compiler can bear.
int stack_for(const std::vector<FilterStage>& stages) {
    int stack = row_group;
    for (const FilterStage& stage : stages) {
        const Area& area = stage.area;
        if (area.kind == Area::Kind::bilateral) stack = std::min(stack, area.count <= 4 ? 4 : 2);
        if (area.kind == Area::Kind::sobel) stack = std::min(stack, 4);
        if (area.kind == Area::Kind::median && area.cells() > 9 && !is_sliced(stage)) {
            // From 7x7 on, windows have so many sorted rows to share that twice the stack pays.
            const int square = (is_paired(stage) ? 2 : 1) * (area.radius_x > 2 ? 4 : 2);
            stack = std::min(stack, area.shape == Shape::square ? square : 1);
        }
    }
    return stack;
}

}  // namespace

int separate_bands(const Kernel& kernel) { return kernel.footprint().columns > 0 ? kernel.widening : 1; }

int tile_shared_floats(const Kernel& kernel, const Layout& layout) {
    const std::vector<FilterStage> stages = stages_of(kernel);
    return shared_floats(kernel, stages, layout, regions_of(stages, layout, true));
}

std::optional<Layout> tile_layout(const Kernel& kernel, const Machine& machine, int most_samples) {
    const std::vector<FilterStage> stages = stages_of(kernel);
    if (std::any_of(stages.begin() + 1, stages.end(), is_sliced)) return std::nullopt;
    double pointwise = pointwise_cost(kernel, 0, stages[0].index);
    for (const FilterStage& stage : stages) pointwise += pointwise_cost(kernel, stage.index + 1, stage.end);

    const Area& first = stages[0].area;
    const bool dense = std::ranges::any_of(
        stages, [](const FilterStage& stage) { return stage.area.kind == Area::Kind::dense; });
    const bool divisible = stages.size() == 1 && dense && first.radius_y > tuning::tile::piece_rows / 2 &&
                           device::adds_by_rows(first.radius_x, first.radius_y);
    std::optional<Layout> best;
    Layout layout{.engine = Engine::tile, .ahead = tuning::tile::tiles_ahead, .stack = stack_for(stages)};
    const auto try_sizes = [&] {
        for (layout.width = layout.run; layout.width <= tuning::tile::max_width; layout.width *= 2) {
            for (const int rows : tuning::tile::heights) {
                layout.rows = rows;
                if (layout.bands * first.count * layout.width * rows > most_samples) break;
                const std::optional<double> cost = cost_of(kernel, stages, layout, machine);
                if (!cost) break;
                layout.cost = *cost;
                if (!best || layout.cost < best->cost) best = layout;
            }
        }
    };
    const int planes = kernel.widest_pixel();
    const int most_bands =
        std::max(tuning::tile::max_planes / planes, planes <= tuning::tile::max_planes_of_one_band ? 1 : 0);
    for (layout.bands = std::min(separate_bands(kernel), most_bands); layout.bands > 0; --layout.bands) {
        if (layout.bands * std::max(kernel.source_pixel_size(), kernel.target_pixel_size()) >
                tuning::tile::max_pixel_bytes ||
            layout.bands * pointwise > tuning::tile::max_pointwise_instructions) {
            continue;
        }
        for (const auto& [threads, run] : {std::pair{256, 16}, {128, dense ? 32 : 16}}) {
            layout.threads = threads;
            layout.run = run;
            for (layout.piece = divisible ? tuning::tile::piece_rows : 0; layout.piece >= 0;
                 layout.piece -= tuning::tile::piece_rows)
                try_sizes();
        }
    }
    return best;
}

}  // namespace pixweld
