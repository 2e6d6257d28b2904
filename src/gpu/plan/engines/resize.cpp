// The resize engine: a resize, or a crop or flip, fused with small stencils and pointwise operations before
// and after it, between frames of any format. The sizes of the images are not known when a chain is planned,
// so the cost assumes that the number of pixels stays the same.
#include "gpu/plan/engines/resize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/formats.hpp"
#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/frame.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/engines/sliding_window.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"

namespace pixweld {
namespace {

using device::warp_size;

/// Whether a warp can take all channels at once through the sums and the operations around them.
bool takes_all_channels_at_once(const OpChain& chain, const FrameSplit& split) {
    constexpr int pixels = device::TapGroup::results;
    constexpr int most = tuning::resize::max_channels;
    const int summed = split.back.source_channels - split.nearest_channels;
    const LaneLoad before = lane_load(split.front, pixels);
    return std::max({chain.source_channels, summed, chain.target_channels()}) <= most &&
           chain.widest_pixel() <= 2 * most && before.fits() && lane_load(split.back, pixels).fits() &&
           before.registers + pixels * pixels * summed <= tuning::resize::max_registers &&
           std::max(split.front.footprint().columns, split.back.footprint().columns) <= 2 * pixels &&
           (split.nearest_channels == 0 ||
            (split.front.is_pointwise() && chain.source_arrangement.packing == nullptr));
}

/// Channel groups are the only case in which the lanes exchange no samples, so that identifies them.
bool in_channel_groups(const LaunchConfig& config) { return config.exchange_words == 0; }

/// `config`, changed for blocks in which so many `warps` cooperate.
LaunchConfig cooperating(const OpChain& chain, LaunchConfig config, int warps) {
    config.threads = warps * warp_size;
    config.has_rounds = false;
    const double run_bytes = config.width * bytes_per_pixel(chain.source_format());
    while (config.prefetch > 1 && config.prefetch * run_bytes > tuning::resize::cooperative_batch_bytes)
        config.prefetch /= 2;
    return config;
}

class ResizeEngine final : public Engine {
public:
    std::string_view name() const override { return "resize"; }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& limits) const override {
        if (class_of(chain) != ChainClass::frame) return std::nullopt;
        constexpr int pixels = device::TapGroup::results;
        const std::optional<FrameSplit> split = frame_split_of(chain);
        if (!split || split->resamples.empty() || !fits_frame_engines(chain) ||
            !allows_runs_of(chain, pixels))
            return std::nullopt;
        const OpChain& front = split->front;
        const OpChain& back = split->back;

        // Channels that are resized in groups are never together, so no other operation can be fused.
        const bool in_groups = !takes_all_channels_at_once(chain, *split);
        if (in_groups && (!front.operations.empty() || !back.operations.empty() || !chain.is_interleaved()))
            return std::nullopt;
        const LaneLoad before = lane_load(front, pixels);
        const LaneLoad after = lane_load(back, pixels);
        const int summed = back.source_channels - split->nearest_channels;
        const bool is_light =
            front.footprint().rows == 0 && before.instructions <= tuning::resize::max_unrolled_before;
        // One row of wide pixels keeps as many bytes in flight as several rows of narrow ones.
        const int prefetch = summed > tuning::resize::group_channels ? tuning::resize::prefetch_rows / 2
                                                                     : tuning::resize::prefetch_rows;

        LaunchConfig config{
            .engine = this,
            .width = pixels,
            // A block holds its shared memory until its last warp is done, so single warps are best. Only
            // where a lookup table must be filled does it pay to share that work.
            .threads = chain.has_table() ? values::frame_threads : warp_size,
            .prefetch = is_light && !in_groups ? prefetch : 1,
            .channels = in_groups ? std::min(split->nearest_channels > 0 ? split->nearest_channels : summed,
                                             tuning::resize::group_channels)
                                  : summed,
            .exchange_words = in_groups ? 0 : exchange_words_for(chain, pixels),
            .has_rounds = back.is_pointwise() && (in_groups || split->nearest_channels == 0) &&
                          after.instructions <= tuning::resize::max_unrolled_after};
        while (4 * resize_block_floats(chain, config, device::chunks_at_once) > limits.shared_per_block)
            config.threads /= 2;
        const auto rereading = [](const OpChain& segment, double rows) {
            return 1 + static_cast<double>(segment.footprint().rows) / rows;
        };
        config.cost = tuning::sliding_window::stall_factor *
                      (tuning::resize::sample_cost * back.source_channels * (in_groups ? 4 : 1) +
                       (tuning::resize::rereading * before.instructions * rereading(front, 9) +
                        after.instructions * rereading(back, 2)) /
                           pixels);
        return config;
    }

    std::optional<LaunchConfig> multi_output_config(const FusedKernel& kernel,
                                                    const GpuLimits& limits) const override {
        LaunchConfig config = kernel.config;
        config.threads = values::frame_threads;
        if (4 * resize_block_floats(kernel.chain, config, device::chunks_at_once) > limits.shared_per_block)
            return std::nullopt;
        return config;
    }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        static constexpr std::array capability_names = {"one_pass", "passes", "long_sums"};
        const OpChain& chain = kernel.chain;
        const LaunchConfig config = variant.cooperative
                                        ? cooperating(chain, kernel.config, device::max_cooperating_warps)
                                        : kernel.config;
        const FrameSplit split = frame_split_of(chain).value();
        const int taken = in_channel_groups(config) ? config.channels : max_channels;
        const std::string tap_traits =
            fmt::format("TapTraits<{}, {}, {}, {}, {}>", split.only_copies, split.sparse, split.finite,
                        split.signed_zeros, in_channel_groups(config) ? 0 : split.nearest_channels);
        const std::string shape =
            fmt::format("ResizeShape<{}, {}, {}, {}, {}, {}, {}, ResizeCapability::{}>", config.threads,
                        variant.cooperative, config.prefetch, config.has_rounds, config.exchange_words,
                        variant.source_aligned, variant.target_aligned,
                        capability_names.at(static_cast<std::size_t>(variant.capability)));
        return fmt::format(
            "Resize<{},\n    {}, {},\n    {},\n    {}, {}, {}, {}<ResizeJob>>",
            source_type_name(chain, split, taken), segment_type_name(split.front), tap_traits,
            segment_type_name(split.back),
            frame_type_name(chain.target_type, chain.target_channels(), chain.target_arrangement, taken),
            split.averages, shape, jobs_template_name(variant.storage));
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        return split_constants(frame_split_of(kernel.chain).value());
    }

    /// The most that a block needs, unless it is cooperative.
    int shared_floats(const FusedKernel& kernel) const override {
        return resize_block_floats(kernel.chain, kernel.config, device::chunks_at_once);
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        const auto& [chain, config] = kernel;
        return ResizeGrid{frame_split_of(chain).value(), in_channel_groups(config),
                          run_sizes(chain, config.width)};
    }
};

}  // namespace

int resize_warp_floats(const LaunchConfig& config, int chunks) {
    const int column_sums =
        chunks * (4 * warp_size / 8) * 4 * device::quads_per_eight_columns(config.channels);
    return device::exchange_words(config.exchange_words) + column_sums;
}

int resize_block_floats(const OpChain& chain, const LaunchConfig& config, int chunks) {
    return table_floats(chain) + config.threads / warp_size * resize_warp_floats(config, chunks);
}

int resize_cooperative_floats(const OpChain& chain, const LaunchConfig& config, int warps, bool long_sums) {
    return resize_block_floats(chain, cooperating(chain, config, warps), 0) +
           device::CooperativeMemory{config.channels, warps}.floats(long_sums);
}

const Engine& resize_engine() {
    static constexpr ResizeEngine engine;
    return engine;
}

}  // namespace pixweld
