// The tile engine: any stencils, on a tile that a block loads into shared memory with its halo. A large tile
// recomputes little halo, while a small one leaves room for other blocks, which hide its memory latency. So
// every size is costed.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/numbers.hpp"
#include "gpu/plan/constants.hpp"
#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld {
namespace {

using device::row_group;

constexpr double sector_bytes = 32;

constexpr StageOptions tile_stages = {.large_networks = true};

/// The channels of a widened chain that a tile keeps in separate planes. If no window extends along the rows,
/// the channels can simply be treated as more columns.
int separate_channels(const OpChain& chain) { return chain.footprint().columns > 0 ? chain.widening : 1; }

struct TileExtent {
    int width;
    int rows;
};

/// Whether a median is found bit by bit instead of by a sorting network. See device::SlicedMedian.
bool is_sliced(const FilterStage& stage) {
    return stage.stencil.kind == Stencil::Kind::median && stage.stencil.cells() > device::max_network_cells &&
           !stage.has_large_network();
}

/// Whether a median sorts two 16-bit samples in each register.
bool is_paired(const FilterStage& stage) {
    return stage.stencil.kind == Stencil::Kind::median && stage.is_integer() &&
           stage.stencil.shape == Shape::square && !is_sliced(stage);
}

/// The region that each stage reads, followed by the region that the tile writes. With `actual_radii`, the
/// vertical halo of a line filter is its actual radius instead of the radius that it is compiled for.
std::vector<TileExtent> regions_of(const std::vector<FilterStage>& stages, const LaunchConfig& config,
                                   bool actual_radii) {
    std::vector<TileExtent> regions(stages.size() + 1, {config.width, config.rows});
    for (std::size_t n = stages.size(); n-- > 0;) {
        regions[n + 1].rows = round_up(regions[n + 1].rows, row_group);
        const int radius = actual_radii ? stages[n].stencil.radius_y : stages[n].capacity_y();
        const int halo = config.piece_rows > 0 ? config.piece_rows - 1 : 2 * radius;
        regions[n] = {regions[n + 1].width + 2 * stages[n].capacity_x(), regions[n + 1].rows + halo};
    }
    return regions;
}

/// The lookup table, and the most that one stage holds at once: its result, and either its input or the
/// result of its pointwise operations.
int tile_shared_floats(const OpChain& chain, const std::vector<FilterStage>& stages,
                       const LaunchConfig& config, const std::vector<TileExtent>& regions) {
    const auto size = [&](int channels, const TileExtent& region) {
        return device::tile_floats(config.channels * channels, region.width, region.rows);
    };
    int most = 0;
    for (std::size_t n = 0; n < stages.size(); ++n) {
        const FilterStage& stage = stages[n];
        const bool changed = n + 1 < stages.size() && stage.end > stage.index + 1;
        const TileExtent input = {regions[n].width,
                                  round_up(regions[n].rows, is_sliced(stage) ? device::sliced_rows : 1)};
        most = std::max(most, size(stage.channels, regions[n + 1]) +
                                  std::max(size(stage.channels, input),
                                           changed ? size(stage.channels_after, regions[n + 1]) : 0));
    }
    return table_floats(chain) + most;
}

/// The instruction slots that a block spends on `items` of `cost` each. Its last round may be only partly
/// filled.
double block_cost(const LaunchConfig& config, int items, double cost) {
    // Warps without an item leave their issue slots to other blocks, which do not use all of them.
    return (0.6 * round_up(items, device::warp_size) + 0.4 * round_up(items, config.threads)) *
           (cost + tuning::tile::item_cost);
}

/// The instruction slots that a block spends on the stencil of `stage`, for a result of this extent.
double filter_cost(const OpChain& chain, const FilterStage& stage, const LaunchConfig& config,
                   const TileExtent& result) {
    const Stencil& stencil = stage.stencil;
    const int planes = config.channels * stencil.count;
    const int cells = (2 * stage.capacity_x() + 1) * (2 * stage.capacity_y() + 1);
    if (stencil.kind == Stencil::Kind::line && stencil.radius_y > 0) {
        return block_cost(config, planes * divide_up(result.width, 4) * result.rows / row_group,
                          36.0 * cells + 20);
    }
    if (stencil.kind == Stencil::Kind::line || stencil.kind == Stencil::Kind::dense) {
        const int items = planes * divide_up(result.width, config.run_length) * result.rows;
        return block_cost(
            config, stencil.kind == Stencil::Kind::dense ? round_up(items, config.threads) : items,
            (config.run_length + 2.5) * cells + (config.run_length / 2.0 + 6) * (2 * stencil.radius_y + 1));
    }
    if (is_sliced(stage)) {
        const int radius = stencil.radius_x;
        const int stack = device::sliced_stack(radius);
        const auto bits = static_cast<double>(8 * size_of(stage.ranked));
        return block_cost(config,
                          planes * (result.width + 2 * radius) *
                              divide_up(result.rows + 2 * radius, device::sliced_rows),
                          device::sliced_rows * tuning::tile::transposed_cell_cost) +
               block_cost(config, planes * result.width * result.rows / stack,
                          stack * bits * tuning::tile::counted_word_cost * device::sliced_words(radius));
    }
    const bool filters_whole_pixels = stencil.kind == Stencil::Kind::bilateral;
    const double loads = stencil.cells() * (1 + (config.stack_height - 1.0) / (2 * stencil.radius_y + 1));
    const double share = (stencil.is_rank() ? tuning::tile::comparison_cost : 1) / (is_paired(stage) ? 2 : 1);
    const double each = stage.has_large_network() ? tuning::tile::large_network_cost
                                                  : chain.cost_at(stage.index) / stencil.count;
    return block_cost(
        config,
        (filters_whole_pixels ? config.channels : planes) * result.width * result.rows / config.stack_height,
        (config.stack_height * (share * each + 1) + 2 * loads) * (filters_whole_pixels ? stencil.count : 1));
}

/// The cost of reading or writing `region`. Each of its rows starts and ends inside a memory sector.
double transfer_cost(const OpChain& chain, const LaunchConfig& config, const TileExtent& region,
                     std::size_t pixel_size) {
    const bool all_channels = config.channels == separate_channels(chain);
    const int bytes = config.channels * static_cast<int>(pixel_size);
    const double per_pixel =
        (device::moves_in_runs(all_channels, bytes) ? tuning::tile::item_cost / 4
                                                    : config.channels * tuning::tile::single_cost) +
        (all_channels ? 0 : tuning::tile::sector_cost * (1 + bytes / sector_bytes));
    return region.rows * (region.width * per_pixel + 4 * tuning::tile::sector_cost);
}

/// LaunchConfig::cost for `config`. Unset if the tile does not fit in shared memory.
std::optional<double> tile_cost(const OpChain& chain, const std::vector<FilterStage>& stages,
                                const LaunchConfig& config, const GpuLimits& limits) {
    const std::vector<TileExtent> regions = regions_of(stages, config, /*actual_radii=*/false);
    const std::optional<double> slowdown =
        occupancy_slowdown(tile_shared_floats(chain, stages, config, regions), config.threads, limits);
    if (!slowdown) return std::nullopt;

    const auto cost_over = [&](const TileExtent& region, double per_pixel) {
        return per_pixel * config.channels * region.width * region.rows;
    };
    const int reads =
        config.piece_rows > 0 ? divide_up(2 * stages[0].stencil.radius_y + 1, config.piece_rows) : 1;
    double cost = tuning::tile::thread_cost * config.threads +
                  transfer_cost(chain, config, regions.back(), chain.target_pixel_size()) +
                  reads * (transfer_cost(chain, config, regions[0], chain.source_pixel_size()) +
                           cost_over(regions[0], tuning::tile::cell_cost * stages[0].channels +
                                                     pointwise_cost(chain, 0, stages[0].index)));
    for (std::size_t n = 0; n < stages.size(); ++n) {
        const FilterStage& stage = stages[n];
        const bool changed = n + 1 < stages.size() && stage.end > stage.index + 1;
        const int cells = 2 * stage.channels - stage.stencil.count + (changed ? stage.channels_after : 0);
        cost += filter_cost(chain, stage, config, regions[n + 1]) +
                cost_over(regions[n + 1], tuning::tile::cell_cost * cells +
                                              pointwise_cost(chain, stage.index + 1, stage.end));
    }
    const int channels = separate_channels(chain);
    const double per_pixel =
        cost * divide_up(channels, config.channels) / (config.width * config.rows * channels);
    return per_pixel +
           (*slowdown - 1) * std::min(per_pixel, tuning::tile::waiting_cost * chain.source_channels +
                                                     tuning::tile::looping_share * per_pixel);
}

/// How many vertically adjacent results a thread computes together. They share their loads, but too many
/// would unroll into more code than the compiler can handle.
int stack_height_for(const std::vector<FilterStage>& stages) {
    int stack = row_group;
    for (const FilterStage& stage : stages) {
        const Stencil& stencil = stage.stencil;
        if (stencil.kind == Stencil::Kind::bilateral) stack = std::min(stack, stencil.count <= 4 ? 4 : 2);
        if (stencil.kind == Stencil::Kind::sobel) stack = std::min(stack, 4);
        if (stencil.kind == Stencil::Kind::median && stencil.cells() > 9 && !is_sliced(stage)) {
            // From 7x7 on, adjacent windows share so many sorted rows that twice the height pays off.
            const int square = (is_paired(stage) ? 2 : 1) * (stencil.radius_x > 2 ? 4 : 2);
            stack = std::min(stack, stencil.shape == Shape::square ? square : 1);
        }
    }
    return stack;
}

/// The cheapest configuration whose tiles have at most `most_samples`.
std::optional<LaunchConfig> cheapest_tile_config(const OpChain& chain, const GpuLimits& limits,
                                                 int most_samples) {
    const std::vector<FilterStage> stages = stages_of(chain);
    if (std::any_of(stages.begin() + 1, stages.end(), is_sliced)) return std::nullopt;
    double pointwise = pointwise_cost(chain, 0, stages[0].index);
    for (const FilterStage& stage : stages) pointwise += pointwise_cost(chain, stage.index + 1, stage.end);

    const Stencil& first = stages[0].stencil;
    const bool dense = std::ranges::any_of(
        stages, [](const FilterStage& stage) { return stage.stencil.kind == Stencil::Kind::dense; });
    const bool can_apply_in_pieces = stages.size() == 1 && dense &&
                                     first.radius_y > tuning::tile::piece_rows / 2 &&
                                     device::adds_by_rows(first.radius_x, first.radius_y);
    std::optional<LaunchConfig> best;
    LaunchConfig config{.engine = &tile_engine(),
                        .prefetch = tuning::tile::prefetched_tiles,
                        .stack_height = stack_height_for(stages)};
    const auto try_sizes = [&] {
        for (config.width = config.run_length; config.width <= tuning::tile::max_width; config.width *= 2) {
            for (const int rows : tuning::tile::heights) {
                config.rows = rows;
                if (config.channels * first.count * config.width * rows > most_samples) break;
                const std::optional<double> cost = tile_cost(chain, stages, config, limits);
                if (!cost) break;
                config.cost = *cost;
                if (!best || config.cost < best->cost) best = config;
            }
        }
    };
    const int planes = chain.widest_pixel();
    const int most_channels = std::max(tuning::tile::max_planes / planes,
                                       planes <= tuning::tile::max_planes_of_one_channel ? 1 : 0);
    for (config.channels = std::min(separate_channels(chain), most_channels); config.channels > 0;
         --config.channels) {
        if (config.channels * std::max(chain.source_pixel_size(), chain.target_pixel_size()) >
                tuning::tile::max_pixel_bytes ||
            config.channels * pointwise > tuning::tile::max_pointwise_instructions) {
            continue;
        }
        for (const auto& [threads, run] : {std::pair{256, 16}, {128, dense ? 32 : 16}}) {
            config.threads = threads;
            config.run_length = run;
            for (config.piece_rows = can_apply_in_pieces ? tuning::tile::piece_rows : 0;
                 config.piece_rows >= 0; config.piece_rows -= tuning::tile::piece_rows)
                try_sizes();
        }
    }
    return best;
}

/// See StencilGrid::finer_config.
std::optional<LaunchConfig> finer_tile_config(const FusedKernel& kernel, const GpuLimits& limits) {
    const auto& [chain, config] = kernel;
    // With runs this short, a tile of fewer rows would only leave some threads idle.
    if (config.run_length <= tuning::tile::fine_samples / config.threads) return std::nullopt;
    const std::optional<LaunchConfig> finer = cheapest_tile_config(chain, limits, tuning::tile::fine_samples);
    return finer && finer->run_length < config.run_length ? finer : std::nullopt;
}

class TileEngine final : public Engine {
public:
    std::string_view name() const override { return "tile"; }

    std::string describe(const FusedKernel& kernel) const override {
        const auto& [chain, config] = kernel;
        return fmt::format("tile engine, tiles of {}x{}{}", config.width, config.rows,
                           config.channels < separate_channels(chain)
                               ? fmt::format(" in {} of the channels", config.channels)
                               : "");
    }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& limits) const override {
        if (class_of(chain) != ChainClass::stencil || chain.is_exact()) return std::nullopt;
        return cheapest_tile_config(chain, limits, std::numeric_limits<int>::max());
    }

    double unhidden_share() const override { return tuning::plan::unhidden_share_of_tiles; }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const auto& [chain, config] = kernel;
        const std::string shape =
            fmt::format("TileShape<{}, {}, {}, {}, {}, {}>", config.width, config.channels, config.threads,
                        config.run_length, config.stack_height, config.piece_rows);
        return staged_type_name({"Tile", separate_channels(chain), tile_stages, shape}, chain,
                                variant.storage);
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        return stage_constants(kernel.chain, tile_stages);
    }

    int shared_floats(const FusedKernel& kernel) const override {
        const auto& [chain, config] = kernel;
        const std::vector<FilterStage> stages = stages_of(chain);
        return tile_shared_floats(chain, stages, config, regions_of(stages, config, /*actual_radii=*/true));
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& limits) const override {
        const auto& [chain, config] = kernel;
        const int columns_per_pixel = chain.widening / separate_channels(chain);
        return StencilGrid{.tile_width = config.width,
                           .units_per_pixel = columns_per_pixel,
                           .channel_groups = divide_up(separate_channels(chain), config.channels),
                           .columns_per_pixel = columns_per_pixel,
                           .finer_config = finer_tile_config(kernel, limits)};
    }
};

}  // namespace

const Engine& tile_engine() {
    static constexpr TileEngine engine;
    return engine;
}

}  // namespace pixweld
