#include "gpu/plan/engine.hpp"

#include <fmt/format.h>

#include "gpu/plan/tuning.hpp"

namespace pixweld {

ChainClass class_of(const OpChain& chain) {
    switch (chain.access()) {
        case Access::pointwise: return chain.is_interleaved() ? ChainClass::pointwise : ChainClass::frame;
        case Access::stencil: return chain.is_interleaved() ? ChainClass::stencil : ChainClass::frame;
        case Access::resample: break;
    }
    return ChainClass::frame;
}

std::string Engine::describe(const FusedKernel& /*kernel*/) const { return fmt::format("{} engine", name()); }

std::optional<LaunchConfig> Engine::multi_output_config(const FusedKernel& /*kernel*/,
                                                        const GpuLimits& /*limits*/) const {
    return std::nullopt;
}

double Engine::unhidden_share() const { return tuning::plan::unhidden_share; }

}  // namespace pixweld
