// The gather engine: resamples that only copy, such as crops, flips and rotations, with no other operation.
// Each result is looked up through a table for each axis, so it takes any number of channels of any type.
#include <fmt/format.h>

#include "core/formats.hpp"
#include "gpu/plan/engines/frame.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"

namespace pixweld {
namespace {

std::optional<device::TransposedTile> transposed_tile_of(const OpChain& chain) {
    if (!transposes(chain) ||
        !device::TransposedTile::is_worthwhile(chain.source_channels, plane_count(chain.target_format())))
        return std::nullopt;
    return device::TransposedTile{chain.source_channels, static_cast<int>(size_of(chain.target_type))};
}

class GatherEngine final : public Engine {
public:
    std::string_view name() const override { return "gather"; }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& /*limits*/) const override {
        if (class_of(chain) != ChainClass::frame || chain.source_arrangement.packing != nullptr ||
            chain.target_arrangement.packing != nullptr)
            return std::nullopt;
        for (std::size_t n = 0; n < chain.operations.size(); ++n) {
            if (chain.resample_at(n) == nullptr || !chain.resample_at(n)->only_copies()) return std::nullopt;
        }
        return LaunchConfig{.engine = this,
                            .cost = tuning::frame::gathered_sample_cost * chain.source_channels,
                            .threads = device::sample_threads};
    }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const OpChain& chain = kernel.chain;
        return fmt::format(
            "Gather<{}, {}, {}, {}<GatherJob>>",
            frame_type_name(chain.source_type, chain.source_channels, chain.source_arrangement),
            transposes(chain),
            frame_type_name(chain.target_type, chain.target_channels(), chain.target_arrangement),
            jobs_template_name(variant.storage));
    }

    /// The kernel reads no constants, but its arguments have the layout of the frame engine's.
    std::vector<float> constants(const FusedKernel& /*kernel*/) const override { return split_constants({}); }

    int shared_floats(const FusedKernel& kernel) const override {
        const std::optional<device::TransposedTile> tile = transposed_tile_of(kernel.chain);
        return tile ? tile->rows() * tile->stride() : 0;
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        return GatherGrid{transposed_tile_of(kernel.chain)};
    }
};

}  // namespace

const Engine& gather_engine() {
    static constexpr GatherEngine engine;
    return engine;
}

}  // namespace pixweld
