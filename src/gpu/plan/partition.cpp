#include "gpu/plan/partition.hpp"

#include <algorithm>
#include <limits>

#include "gpu/plan/tuning.hpp"
#include "ir/nodata_shortcuts.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld {
namespace {

bool streams(const OpChain& chain) { return chain.is_pointwise() && chain.is_interleaved(); }

/// A kernel can wrap a border only by reading its source that way, which other borders before it would undo.
bool can_fuse(const OpChain& chain) {
    bool wrapped_across = true;
    bool wrapped_down = true;
    int filters = 0;
    for (const FilterStage& stage : stages_of(chain)) {
        const Stencil& stencil = stage.stencil;
        if (stencil.border != Border::wrap) {
            wrapped_across &= stencil.radius_x == 0;
            wrapped_down &= stencil.radius_y == 0;
        } else if ((stencil.radius_x > 0 && !wrapped_across) || (stencil.radius_y > 0 && !wrapped_down)) {
            return false;
        }
        filters += stencil.fixed ? 0 : 1;
    }
    return filters <= tuning::plan::max_filters && chain.operations.size() <= tuning::plan::max_operations;
}

class Planner {
public:
    Planner(const OpChain& whole, const GpuLimits& limits, const PartitionOptions& options)
        : whole_(whole), limits_(limits), options_(options) {}

    std::vector<FusedKernel> plan() const {
        std::vector<Cut> cuts = possible_cuts();
        cuts.front().cost = 0;
        for (std::size_t last = 1; last < cuts.size(); ++last) {
            for (std::size_t first = last; first-- > 0;) {
                OpChain chain = whole_.slice(cuts[first].position, cuts[last].position);
                if (!streams(chain) && !can_fuse(chain)) break;
                // A longer part may still have an engine, as where this one would read too many channels.
                std::optional<FusedKernel> part = cheapest_part(std::move(chain));
                if (!part) continue;
                const double cost = cuts[first].cost + time_of(part->chain, part->config);
                if (cost < cuts[last].cost) cuts[last] = {cuts[last].position, cost, first, std::move(part)};
                if (!options_.fuse) break;
            }
        }
        std::vector<FusedKernel> parts;
        for (std::size_t cut = cuts.size() - 1; cut > 0; cut = cuts[cut].previous)
            parts.push_back(std::move(*cuts[cut].part));
        std::ranges::reverse(parts);
        return parts;
    }

private:
    /// The cheapest way to get as far as `position`.
    struct Cut {
        std::ptrdiff_t position;  ///< As OpChain::slice has it.
        double cost = std::numeric_limits<double>::infinity();
        std::size_t previous = 0;
        std::optional<FusedKernel> part = {};
    };

    std::vector<Cut> possible_cuts() const {
        const std::size_t count = whole_.operations.size();
        const auto is_pointwise = [this](std::size_t n) {
            return whole_.stencil_at(n) == nullptr && whole_.resample_at(n) == nullptr;
        };
        std::vector<Cut> cuts;
        if (!whole_.source_arrangement.is_interleaved()) cuts.push_back({-1});
        // A run of pointwise operations stays whole: no cut inside it could save anything.
        for (std::size_t n = 0; n <= count; ++n) {
            if (n == 0 || n == count || !is_pointwise(n - 1) || !is_pointwise(n))
                cuts.push_back({static_cast<std::ptrdiff_t>(n)});
        }
        if (!whole_.target_arrangement.is_interleaved()) cuts.push_back({std::ssize(whole_.operations) + 1});
        return cuts;
    }

    std::vector<std::optional<LaunchConfig>> layouts_of(const OpChain& chain) const {
        if (chain.resamples() || !chain.is_interleaved())
            return {frame_layout(chain), resize_layout(chain, limits_), gather_layout(chain)};
        if (chain.is_exact()) return {direct_layout(chain)};
        return {options_.march ? march_layout(chain) : std::nullopt,
                options_.tile ? tile_layout(chain, limits_) : std::nullopt,
                options_.separable ? separable_layout(chain, limits_) : std::nullopt, direct_layout(chain)};
    }

    std::optional<FusedKernel> cheapest_part(OpChain chain) const {
        if (streams(chain)) return FusedKernel{chain, {Engine::stream, chain.cost()}};

        std::optional<LaunchConfig> best;
        for (const std::optional<LaunchConfig>& config : layouts_of(chain)) {
            if (config && (!best || time_of(chain, *config) < time_of(chain, *best))) best = config;
        }
        if (!best) return std::nullopt;
        return FusedKernel{std::move(chain), *best};
    }

    static double time_of(const OpChain& chain, const LaunchConfig& config) {
        const double memory = memory_cost(chain);
        const auto [less, more] = std::minmax(memory, config.cost);
        const double unhidden = config.engine == Engine::tile || config.engine == Engine::separable
                                    ? tuning::plan::unhidden_share_of_tiles
                                    : tuning::plan::unhidden_share;
        return chain.widening * (more + unhidden * less + tuning::plan::launch_cost * chain.source_channels);
    }

    const OpChain& whole_;
    const GpuLimits& limits_;
    const PartitionOptions& options_;
};

}  // namespace

std::vector<FusedKernel> partition(const OpChain& whole, const GpuLimits& limits,
                                   const PartitionOptions& options) {
    if (streams(whole)) return {{whole, {}}};
    std::vector<FusedKernel> parts =
        Planner(with_separable_extremes(whole, values::max_march_radius), limits, options).plan();
    if (!whole.is_pointwise() && !whole.resamples() && std::ranges::max(whole.copies) >= 0) {
        parts.push_back({{whole.source_type, whole.target_type, whole.source_channels, {}, whole.copies},
                         {Engine::restore}});
    }
    return parts;
}

std::optional<FusedKernel> for_shared_launch(const FusedKernel& part, const GpuLimits& limits) {
    if (part.config.engine == Engine::resize) {
        LaunchConfig config = part.config;
        config.threads = values::frame_threads;
        if (4 * frame_shared_floats(part.chain, config, device::chunks_at_once) > limits.shared_per_block)
            return std::nullopt;
        return FusedKernel{part.chain, config};
    }
    // Ranks are several times as fast in the march engine, on integers.
    std::optional<LaunchConfig> config = frame_layout(part.chain);
    if (!config || (part.config.engine != Engine::frame && part.chain.integer_operations() > 0))
        return std::nullopt;
    config->threads = values::frame_threads;
    // Beside a resize's registers there is room for few warps, so each must ask for more rows.
    config->tallest = std::max(config->tallest, 4);
    return FusedKernel{part.chain, *config};
}

}  // namespace pixweld
