// The restore engine: copies the channels that no step changes from the input to the output, bit for bit. It
// runs after the kernels of a chain with stencils, which pass all channels through float32 and so round wider
// types.
#include <fmt/format.h>

#include "gpu/plan/constants.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/type_names.hpp"

namespace pixweld {
namespace {

class RestoreEngine final : public Engine {
public:
    std::string_view name() const override { return "restore"; }

    std::string describe(const FusedKernel& /*kernel*/) const override {
        return "copies the samples that no step changes";
    }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& /*limits*/) const override {
        if (class_of(chain) != ChainClass::pointwise || !chain.operations.empty()) return std::nullopt;
        return LaunchConfig{.engine = this, .threads = device::sample_threads};
    }

    bool reads_original_input() const override { return true; }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const OpChain& chain = kernel.chain;
        return fmt::format("Restore<{}, {}, {}, {}<StencilJob>>", sample_type_name(chain.source_type),
                           chain.source_channels, chain.target_channels(),
                           jobs_template_name(variant.storage));
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        std::vector<float> sources(kernel.chain.copied_channels.begin(), kernel.chain.copied_channels.end());
        pad_constants(sources);
        return sources;
    }

    int shared_floats(const FusedKernel& /*kernel*/) const override { return 0; }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        const auto& [chain, config] = kernel;
        return StencilGrid{.tile_width = config.threads,
                           .units_per_pixel = chain.widening * chain.target_channels()};
    }
};

}  // namespace

const Engine& restore_engine() {
    static constexpr RestoreEngine engine;
    return engine;
}

}  // namespace pixweld
