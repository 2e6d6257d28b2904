#include "gpu/plan/partition.hpp"

#include <algorithm>
#include <limits>

#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/stages.hpp"
#include "gpu/plan/tuning.hpp"
#include "ir/nodata_shortcuts.hpp"
#include "pixweld/device/values/sliding_window.hpp"

namespace pixweld {
namespace {

/// Whether one kernel can run all stencils of `chain`. A kernel implements a wrapped border by reading its
/// source with wrapping, which an earlier stencil with another border on the same axis would undo.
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
        filters += stencil.is_chroma_filter ? 0 : 1;
    }
    return filters <= tuning::plan::max_filters && chain.operations.size() <= tuning::plan::max_operations;
}

/// Finds the cheapest set of cuts by dynamic programming over the positions between operations.
class Partitioner {
public:
    Partitioner(const OpChain& whole, const GpuLimits& limits, const PartitionOptions& options)
        : whole_(whole), limits_(limits), options_(options) {}

    std::vector<FusedKernel> plan() const {
        std::vector<Cut> cuts = possible_cuts();
        cuts.front().cost = 0;
        for (std::size_t last = 1; last < cuts.size(); ++last) {
            for (std::size_t first = last; first-- > 0;) {
                OpChain chain = whole_.slice(cuts[first].position, cuts[last].position);
                if (class_of(chain) != ChainClass::pointwise && !can_fuse(chain)) break;
                // A longer slice may still have an engine, for example where this one would read too many
                // channels.
                std::optional<FusedKernel> kernel = cheapest_kernel(std::move(chain));
                if (!kernel) continue;
                const double cost = cuts[first].cost + time_of(kernel->chain, kernel->config);
                if (cost < cuts[last].cost)
                    cuts[last] = {cuts[last].position, cost, first, std::move(kernel)};
                if (!options_.fuse) break;
            }
        }
        std::vector<FusedKernel> kernels;
        for (std::size_t cut = cuts.size() - 1; cut > 0; cut = cuts[cut].previous)
            kernels.push_back(std::move(*cuts[cut].kernel));
        std::ranges::reverse(kernels);
        return kernels;
    }

private:
    /// The cheapest way to run the chain up to `position`: as far as cut `previous`, and then `kernel`.
    struct Cut {
        std::ptrdiff_t position;  ///< In the numbering of OpChain::slice.
        double cost = std::numeric_limits<double>::infinity();
        std::size_t previous = 0;
        std::optional<FusedKernel> kernel = {};
    };

    std::vector<Cut> possible_cuts() const {
        const std::size_t count = whole_.operations.size();
        const auto is_pointwise = [this](std::size_t n) { return whole_.operations[n].is_pointwise(); };
        std::vector<Cut> cuts;
        if (!whole_.source_arrangement.is_interleaved()) cuts.push_back({-1});
        // Consecutive pointwise operations stay together, as a cut between them could save nothing.
        for (std::size_t n = 0; n <= count; ++n) {
            if (n == 0 || n == count || !is_pointwise(n - 1) || !is_pointwise(n))
                cuts.push_back({static_cast<std::ptrdiff_t>(n)});
        }
        if (!whole_.target_arrangement.is_interleaved()) cuts.push_back({std::ssize(whole_.operations) + 1});
        return cuts;
    }

    std::optional<FusedKernel> cheapest_kernel(OpChain chain) const {
        std::optional<LaunchConfig> best;
        for (const Engine* engine : candidate_engines()) {
            if (std::ranges::count(options_.excluded, engine) > 0) continue;
            const std::optional<LaunchConfig> config = engine->cheapest_config(chain, limits_);
            if (config && (!best || time_of(chain, *config) < time_of(chain, *best))) best = config;
        }
        if (!best) return std::nullopt;
        return FusedKernel{std::move(chain), *best};
    }

    /// The estimated time for each pixel of the image, with arithmetic, memory traffic and the launch.
    static double time_of(const OpChain& chain, const LaunchConfig& config) {
        const double memory = memory_cost(chain);
        const auto [shorter, longer] = std::minmax(memory, config.cost);
        const double unhidden = config.engine->unhidden_share();
        return chain.widening *
               (longer + unhidden * shorter + tuning::plan::launch_cost * chain.source_channels);
    }

    const OpChain& whole_;
    const GpuLimits& limits_;
    const PartitionOptions& options_;
};

FusedKernel kernel_on(const Engine& engine, const OpChain& chain, const GpuLimits& limits) {
    return {chain, engine.cheapest_config(chain, limits).value()};
}

/// Whether the chain's kernels would not copy the stored bits of the channels that it leaves unchanged.
bool needs_restoring(const OpChain& chain) {
    switch (chain.access()) {
        case Access::stencil: return std::ranges::max(chain.copied_channels) >= 0;
        case Access::pointwise:
        case Access::resample: break;
    }
    return false;
}

}  // namespace

std::vector<FusedKernel> partition(const OpChain& whole, const GpuLimits& limits,
                                   const PartitionOptions& options) {
    if (class_of(whole) == ChainClass::pointwise) return {kernel_on(pointwise_engine(), whole, limits)};
    std::vector<FusedKernel> kernels =
        Partitioner(with_separable_extremes(whole, values::max_sliding_window_radius), limits, options)
            .plan();
    if (needs_restoring(whole)) {
        const OpChain restoring{
            whole.source_type, whole.target_type, whole.source_channels, {}, whole.copied_channels};
        kernels.push_back(kernel_on(restore_engine(), restoring, limits));
    }
    return kernels;
}

std::optional<FusedKernel> for_multi_output(const FusedKernel& kernel, const GpuLimits& limits) {
    std::optional<LaunchConfig> config = kernel.engine().multi_output_config(kernel, limits);
    // The frame engine can take over from the others. But it works on floats, and the sliding-window engine
    // ranks integers several times as fast.
    if (!config && kernel.chain.integer_operations() == 0)
        config = frame_engine().multi_output_config(kernel, limits);
    if (!config) return std::nullopt;
    return FusedKernel{kernel.chain, *config};
}

}  // namespace pixweld
