// The tile that suits a kernel: a large one recomputes little halo, and a small one leaves room for the other
// blocks that hide its waiting.
#include <algorithm>

#include "core/numbers.hpp"
#include "gpu/plan/launch_config.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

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
    return stage.stencil.kind == Stencil::Kind::median && stage.stencil.cells() > device::max_network_cells &&
           !stage.sorts_widely();
}

bool is_paired(const FilterStage& stage) {
    return stage.stencil.kind == Stencil::Kind::median && stage.is_integer() &&
           stage.stencil.shape == Shape::square && !is_sliced(stage);
}

/// What each stage reads, and last what the tile writes. A line's rows follow its radius if `exact`.
std::vector<Region> regions_of(const std::vector<FilterStage>& stages, const LaunchConfig& config,
                               bool exact) {
    std::vector<Region> regions(stages.size() + 1, {config.width, config.rows});
    for (std::size_t n = stages.size(); n-- > 0;) {
        regions[n + 1].rows = round_up(regions[n + 1].rows, row_group);
        const int radius = exact ? stages[n].stencil.radius_y : stages[n].capacity_y(Engine::tile);
        const int halo = config.piece > 0 ? config.piece - 1 : 2 * radius;
        regions[n] = {regions[n + 1].width + 2 * stages[n].capacity_x(Engine::tile),
                      regions[n + 1].rows + halo};
    }
    return regions;
}

int shared_floats(const OpChain& chain, const std::vector<FilterStage>& stages, const LaunchConfig& config,
                  const std::vector<Region>& regions) {
    const auto size = [&](int channels, const Region& region) {
        return device::tile_floats(config.bands * channels, region.width, region.rows);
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
    return table_floats(chain) + most;
}

/// A block's instructions, where its items do not go evenly into rounds.
double in_rounds(const LaunchConfig& config, int items, double cost) {
    // Warps without an item leave their turns to other blocks, but not all of those are taken.
    return (0.6 * round_up(items, device::warp_size) + 0.4 * round_up(items, config.threads)) *
           (cost + tuning::tile::item_cost);
}

double filter_cost(const OpChain& chain, const FilterStage& stage, const LaunchConfig& config,
                   const Region& result) {
    const Stencil& stencil = stage.stencil;
    const int planes = config.bands * stencil.count;
    const int cells = (2 * stage.capacity_x(Engine::tile) + 1) * (2 * stage.capacity_y(Engine::tile) + 1);
    if (stencil.kind == Stencil::Kind::line && stencil.radius_y > 0) {
        return in_rounds(config, planes * divide_up(result.width, 4) * result.rows / row_group,
                         36.0 * cells + 20);
    }
    if (stencil.kind == Stencil::Kind::line || stencil.kind == Stencil::Kind::dense) {
        const int items = planes * divide_up(result.width, config.run) * result.rows;
        return in_rounds(config,
                         stencil.kind == Stencil::Kind::dense ? round_up(items, config.threads) : items,
                         (config.run + 2.5) * cells + (config.run / 2.0 + 6) * (2 * stencil.radius_y + 1));
    }
    if (is_sliced(stage)) {
        const int radius = stencil.radius_x;
        const int stack = device::sliced_stack(radius);
        const auto bits = static_cast<double>(8 * size_of(stage.ranked));
        return in_rounds(config,
                         planes * (result.width + 2 * radius) *
                             divide_up(result.rows + 2 * radius, device::sliced_rows),
                         device::sliced_rows * tuning::tile::turned_cell_cost) +
               in_rounds(config, planes * result.width * result.rows / stack,
                         stack * bits * tuning::tile::counted_word_cost * device::sliced_words(radius));
    }
    const bool joint = stencil.kind == Stencil::Kind::bilateral;
    const double loads = stencil.cells() * (1 + (config.stack - 1.0) / (2 * stencil.radius_y + 1));
    const double share = (stencil.is_rank() ? tuning::tile::comparison_cost : 1) / (is_paired(stage) ? 2 : 1);
    const double each =
        stage.sorts_widely() ? tuning::tile::widely_sorted_cost : chain.cost_at(stage.index) / stencil.count;
    return in_rounds(config, (joint ? config.bands : planes) * result.width * result.rows / config.stack,
                     (config.stack * (share * each + 1) + 2 * loads) * (joint ? stencil.count : 1));
}

/// Of reading or writing `region`, whose rows each start and end inside a sector of memory.
double transfer_cost(const OpChain& chain, const LaunchConfig& config, const Region& region,
                     std::size_t pixel_size) {
    const bool all_bands = config.bands == separate_bands(chain);
    const int bytes = config.bands * static_cast<int>(pixel_size);
    const double per_pixel =
        (device::moves_in_runs(all_bands, bytes) ? tuning::tile::item_cost / 4
                                                 : config.bands * tuning::tile::single_cost) +
        (all_bands ? 0 : tuning::tile::sector_cost * (1 + bytes / sector_bytes));
    return region.rows * (region.width * per_pixel + 4 * tuning::tile::sector_cost);
}

std::optional<double> cost_of(const OpChain& chain, const std::vector<FilterStage>& stages,
                              const LaunchConfig& config, const GpuLimits& limits) {
    const std::vector<Region> regions = regions_of(stages, config, false);
    const std::optional<double> crowding =
        crowding_of(shared_floats(chain, stages, config, regions), config.threads, limits);
    if (!crowding) return std::nullopt;

    const auto over = [&](const Region& region, double per_pixel) {
        return per_pixel * config.bands * region.width * region.rows;
    };
    const int reads = config.piece > 0 ? divide_up(2 * stages[0].stencil.radius_y + 1, config.piece) : 1;
    double cost = tuning::tile::thread_cost * config.threads +
                  transfer_cost(chain, config, regions.back(), chain.target_pixel_size()) +
                  reads * (transfer_cost(chain, config, regions[0], chain.source_pixel_size()) +
                           over(regions[0], tuning::tile::cell_cost * stages[0].channels +
                                                pointwise_cost(chain, 0, stages[0].index)));
    for (std::size_t n = 0; n < stages.size(); ++n) {
        const FilterStage& stage = stages[n];
        const bool changed = n + 1 < stages.size() && stage.end > stage.index + 1;
        const int cells = 2 * stage.channels - stage.stencil.count + (changed ? stage.channels_after : 0);
        cost += filter_cost(chain, stage, config, regions[n + 1]) +
                over(regions[n + 1],
                     tuning::tile::cell_cost * cells + pointwise_cost(chain, stage.index + 1, stage.end));
    }
    const int bands = separate_bands(chain);
    const double per_pixel = cost * divide_up(bands, config.bands) / (config.width * config.rows * bands);
    return per_pixel +
           (*crowding - 1) * std::min(per_pixel, tuning::tile::waiting_cost * chain.source_channels +
                                                     tuning::tile::looping_share * per_pixel);
}

/// As many results as share their loads, without unrolling more than the compiler can bear.
int stack_for(const std::vector<FilterStage>& stages) {
    int stack = row_group;
    for (const FilterStage& stage : stages) {
        const Stencil& stencil = stage.stencil;
        if (stencil.kind == Stencil::Kind::bilateral) stack = std::min(stack, stencil.count <= 4 ? 4 : 2);
        if (stencil.kind == Stencil::Kind::sobel) stack = std::min(stack, 4);
        if (stencil.kind == Stencil::Kind::median && stencil.cells() > 9 && !is_sliced(stage)) {
            // From 7x7 on, windows have so many sorted rows to share that twice the stack pays.
            const int square = (is_paired(stage) ? 2 : 1) * (stencil.radius_x > 2 ? 4 : 2);
            stack = std::min(stack, stencil.shape == Shape::square ? square : 1);
        }
    }
    return stack;
}

}  // namespace

int separate_bands(const OpChain& chain) { return chain.footprint().columns > 0 ? chain.widening : 1; }

int tile_shared_floats(const OpChain& chain, const LaunchConfig& config) {
    const std::vector<FilterStage> stages = stages_of(chain);
    return shared_floats(chain, stages, config, regions_of(stages, config, true));
}

std::optional<LaunchConfig> tile_layout(const OpChain& chain, const GpuLimits& limits, int most_samples) {
    const std::vector<FilterStage> stages = stages_of(chain);
    if (std::any_of(stages.begin() + 1, stages.end(), is_sliced)) return std::nullopt;
    double pointwise = pointwise_cost(chain, 0, stages[0].index);
    for (const FilterStage& stage : stages) pointwise += pointwise_cost(chain, stage.index + 1, stage.end);

    const Stencil& first = stages[0].stencil;
    const bool dense = std::ranges::any_of(
        stages, [](const FilterStage& stage) { return stage.stencil.kind == Stencil::Kind::dense; });
    const bool divisible = stages.size() == 1 && dense && first.radius_y > tuning::tile::piece_rows / 2 &&
                           device::adds_by_rows(first.radius_x, first.radius_y);
    std::optional<LaunchConfig> best;
    LaunchConfig config{
        .engine = Engine::tile, .ahead = tuning::tile::tiles_ahead, .stack = stack_for(stages)};
    const auto try_sizes = [&] {
        for (config.width = config.run; config.width <= tuning::tile::max_width; config.width *= 2) {
            for (const int rows : tuning::tile::heights) {
                config.rows = rows;
                if (config.bands * first.count * config.width * rows > most_samples) break;
                const std::optional<double> cost = cost_of(chain, stages, config, limits);
                if (!cost) break;
                config.cost = *cost;
                if (!best || config.cost < best->cost) best = config;
            }
        }
    };
    const int planes = chain.widest_pixel();
    const int most_bands =
        std::max(tuning::tile::max_planes / planes, planes <= tuning::tile::max_planes_of_one_band ? 1 : 0);
    for (config.bands = std::min(separate_bands(chain), most_bands); config.bands > 0; --config.bands) {
        if (config.bands * std::max(chain.source_pixel_size(), chain.target_pixel_size()) >
                tuning::tile::max_pixel_bytes ||
            config.bands * pointwise > tuning::tile::max_pointwise_instructions) {
            continue;
        }
        for (const auto& [threads, run] : {std::pair{256, 16}, {128, dense ? 32 : 16}}) {
            config.threads = threads;
            config.run = run;
            for (config.piece = divisible ? tuning::tile::piece_rows : 0; config.piece >= 0;
                 config.piece -= tuning::tile::piece_rows)
                try_sizes();
        }
    }
    return best;
}

}  // namespace pixweld
