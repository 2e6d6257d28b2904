#include "gpu/launch/launchers/resize_strips.hpp"

#include <algorithm>
#include <limits>

#include "core/numbers.hpp"
#include "gpu/plan/engines/resize.hpp"
#include "gpu/plan/tuning.hpp"

namespace pixweld::cuda {
namespace {

constexpr int group_side = device::TapGroup::results;

int halo_groups(const OpChain& segment) {
    return static_cast<int>(divide_up(segment.footprint().columns, group_side));
}

struct Estimate {
    StripWidth width{};
    double time = std::numeric_limits<double>::infinity();
};

/// Finds the fastest width of a strip by estimating the time for each. Widths count groups of four result
/// columns.
class Estimator {
public:
    Estimator(const FrameSplit& split, const TapTable& columns, const std::vector<AxisMap>& down,
              std::int64_t strip_rows, const GpuLimits& limits)
        : columns_(columns),
          down_(down),
          column_groups_(static_cast<int>(columns.firsts.size())),
          halo_(halo_groups(split.back)),
          chunk_(device::warp_size - 2 * halo_groups(split.front)),
          strip_rows_(strip_rows),
          multiprocessors_(limits.multiprocessors) {}

    /// The best strip for one warp. With `rounds`, it may be wider than the warp: see
    /// LaunchConfig::has_rounds.
    Estimate alone(bool rounds) const {
        Estimate best;
        const double walk = tuning::resize::source_row_cost * source_rows_for(group_side);
        const int most =
            std::min(rounds ? tuning::resize::max_rounds * device::warp_size : device::warp_size - 2 * halo_,
                     column_groups_);
        // Beyond one warp's width, a few more groups make little difference.
        for (int groups = 1; groups <= most; groups += groups < device::warp_size ? 1 : 4) {
            const int walks = walks_for(groups);
            const int passes = divide_up(walks, device::chunks_at_once);
            const int store_rounds = divide_up(groups, device::warp_size);
            // Shared memory for a second chunk would leave room for fewer warps than several rounds need.
            if (store_rounds > 1 && walks > 1) break;
            const double instructions = tuning::resize::group_cost * (1 + store_rounds) + walk * walks +
                                        tuning::resize::source_column_cost * store_rounds * passes *
                                            sources_within(device::chunks_at_once);
            const double time =
                instructions * (passes > 1 ? tuning::resize::multi_pass_slowdown : 1) * warps_for(groups);
            if (time >= best.time) continue;
            best = {{groups, max_source_quads(groups) > device::warp_size ? device::chunks_at_once : 1,
                     passes > 1 ? device::ResizeCapability::passes : device::ResizeCapability::one_pass},
                    time};
        }
        return best;
    }

    /// The best strip for a cooperative block of at most `most_warps`.
    Estimate cooperating(int channels, int most_warps) const {
        Estimate best;
        const double walk =
            tuning::resize::cooperative_row_cost * source_rows_for(device::CooperativeMemory::rows);
        // The block's first warp has a lane for each group.
        for (int groups = 1; groups <= std::min(device::warp_size - 2 * halo_, column_groups_); ++groups) {
            const int walks = walks_for(groups);
            const int passes = divide_up(walks, most_warps);
            const int warps = divide_up(walks, passes);
            const int rounds =
                divide_up((groups + 2 * halo_) * group_side * channels, warps * device::warp_size);
            const double instructions =
                2 * tuning::resize::group_cost +
                passes * (walk + tuning::resize::cooperative_column_cost * rounds * sources_within(warps));
            // Cooperative blocks are few, so the busiest scheduler of the busiest multiprocessor determines
            // the time.
            const std::int64_t blocks = divide_up(column_groups_, groups) * strip_rows_ *
                                        (group_side / device::CooperativeMemory::rows);
            const std::int64_t most =
                round_up(divide_up(blocks, multiprocessors_) * warps, tuning::resize::schedulers) +
                tuning::resize::cooperative_waiting_warps;
            const double time = tuning::resize::cooperative_slowdown * instructions *
                                static_cast<double>(most * multiprocessors_);
            if (time < best.time) best = {{groups, warps, device::ResizeCapability::passes}, time};
        }
        return best;
    }

    /// Whether the resize reduces by so much that cooperative blocks are worth considering.
    bool reduces_strongly() const {
        return std::max(columns_.sources, source_rows_for(group_side)) >=
               tuning::resize::min_cooperative_sources;
    }

private:
    /// How many source rows so many consecutive `results` have taps on.
    int source_rows_for(int results) const {
        std::int64_t rows = results;
        for (const AxisMap& map : down_)
            rows =
                std::max(rows, map.sources_of({map.to / 2, std::min(map.to / 2 + results, map.to)}).size());
        return static_cast<int>(rows);
    }

    /// The most quads of source columns that any strip of so many `groups` has taps on.
    int max_source_quads(int groups) const {
        const std::vector<int>& firsts = columns_.firsts;
        int widest = 0;
        for (int first = 0; first < column_groups_; first += groups) {
            const auto [left, right] =
                std::minmax(firsts[std::max(first - halo_, 0)],
                            firsts[std::min(first + groups + halo_, column_groups_) - 1]);
            widest = std::max(widest, (right + columns_.sources - 1) / group_side + 1 - left / group_side);
        }
        return widest;
    }

    /// How often a warp must walk down the source rows for a strip of so many `groups`.
    int walks_for(int groups) const { return divide_up(max_source_quads(groups), chunk_); }

    /// How many of a group's source columns so many `walks` can yield.
    int sources_within(int walks) const { return std::min(columns_.sources, walks * chunk_ * group_side); }

    /// The warps of the launch, as they count for its time. Too few to keep the GPU busy take nearly as long
    /// as enough.
    double warps_for(int groups) const {
        const auto warps = static_cast<double>(divide_up(column_groups_, groups) * strip_rows_);
        const auto busy = static_cast<double>(tuning::resize::busy_warps * multiprocessors_);
        return std::max(warps, busy + (warps - busy) / 100);
    }

    const TapTable& columns_;
    const std::vector<AxisMap>& down_;
    int column_groups_;  ///< Groups of columns in a row of the result.
    int halo_;           ///< Groups on either side of a strip, for the stencils after the resize.
    int chunk_;          ///< Quads of source columns that one walk down the rows yields.
    std::int64_t strip_rows_;
    std::int64_t multiprocessors_;
};

}  // namespace

int resize_strip_rows(const FrameSplit& split, Size all, const GpuLimits& limits) {
    const int margins = 2 * device::resize_margin(static_cast<int>(split.back.footprint().rows));
    if (margins == 0) return group_side;
    const std::int64_t strips_across =
        divide_up(all.width, device::chunks_at_once * device::warp_size * group_side);
    const std::int64_t groups =
        strips_across * all.height / group_side / (tuning::resize::busy_warps * limits.multiprocessors);
    return group_side *
           static_cast<int>(std::clamp<std::int64_t>(groups, 1, tuning::resize::max_groups_down));
}

StripWidths resize_strip_widths(const FusedKernel& kernel, const FrameSplit& split, const TapTable& columns,
                                const std::vector<AxisMap>& down, std::int64_t strip_rows,
                                const GpuLimits& limits) {
    const Estimator estimator(split, columns, down, strip_rows, limits);
    const Estimate alone = estimator.alone(kernel.config.has_rounds);
    // A block of one warp fits any GPU.
    int warps = device::max_cooperating_warps;
    while (warps > 1 &&
           4 * resize_cooperative_floats(kernel.chain, kernel.config, warps, /*long_sums=*/true) >
               limits.shared_per_block)
        --warps;
    const Estimate cooperative = estimator.cooperating(kernel.config.channels, warps);
    return {alone.width, cooperative.width, estimator.reduces_strongly() && cooperative.time < alone.time};
}

}  // namespace pixweld::cuda
