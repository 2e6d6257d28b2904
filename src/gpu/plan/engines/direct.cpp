// The direct engine: one stencil, with a thread for each result that reads its whole window from global
// memory. It is slow, but has no limits, so every chain has a partition. Only this engine ranks samples that
// float32 cannot hold.
#include <fmt/format.h>

#include <array>

#include "core/samples.hpp"
#include "gpu/plan/constants.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"

namespace pixweld {
namespace {

std::string exact_rank_type(const OpChain& chain, std::string_view jobs) {
    const Stencil& stencil = *chain.stencil_at(0);
    const char* const kind = stencil.kind == Stencil::Kind::minimum  ? "minimum"
                             : stencil.kind == Stencil::Kind::median ? "median"
                                                                     : "maximum";
    return fmt::format(
        "ExactRank<{0}, {1}, RankKind::{2}, Rank<{3}, {4}, Shape::{5}, {0}>, Border::{6}, {7}, "
        "{8}<StencilJob>>",
        sample_type_name(chain.source_type), chain.source_channels * chain.widening, kind, stencil.radius_x,
        stencil.radius_y, shape_names.at(static_cast<std::size_t>(stencil.shape)),
        border_names.at(static_cast<std::size_t>(stencil.border)), stencil.nodata_samples.has_value(), jobs);
}

/// The stored samples that device::ExactRank reads, each in two words.
std::vector<float> exact_constants(const Stencil& stencil, SampleType type) {
    const NodataRange nodata_samples = stencil.nodata_samples.value_or(NodataRange{0});
    std::vector<float> constants;
    for (const double number :
         {stencil.exact_fill.value(), nodata_samples.value, nodata_samples.lowest, nodata_samples.highest}) {
        std::array<float, 2> words{};
        store_samples(type, {&number, 1}, reinterpret_cast<std::byte*>(words.data()));
        constants.insert(constants.end(), words.begin(), words.end());
    }
    return constants;
}

class DirectEngine final : public Engine {
public:
    std::string_view name() const override { return "direct"; }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& /*limits*/) const override {
        if (class_of(chain) != ChainClass::stencil || chain.operations.size() != 1) return std::nullopt;
        const FilterStage stage = stages_of(chain).front();
        const double cells = (2 * stage.capacity_x() + 1) * (2 * stage.capacity_y() + 1);
        const double reads = stage.stencil.kind == Stencil::Kind::bilateral ? 2
                             : stage.stencil.kind == Stencil::Kind::median  ? 16
                                                                            : 1;
        const double sample_cost = tuning::direct::sample_cost + tuning::direct::read_cost * reads * cells;
        return LaunchConfig{
            .engine = this, .cost = chain.source_channels * sample_cost, .threads = device::sample_threads};
    }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const OpChain& chain = kernel.chain;
        const std::string_view jobs = jobs_template_name(variant.storage);
        if (chain.is_exact()) return exact_rank_type(chain, jobs);
        return fmt::format("Direct<{}, {}, {}, {}, {}, {}<StencilJob>>", sample_type_name(chain.source_type),
                           chain.source_channels, chain.widening, stage_type_names(chain, {}).front(),
                           sample_type_name(chain.target_type), jobs);
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        const OpChain& chain = kernel.chain;
        return chain.is_exact() ? exact_constants(*chain.stencil_at(0), chain.source_type)
                                : stage_constants(chain, {});
    }

    int shared_floats(const FusedKernel& /*kernel*/) const override { return 0; }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        const auto& [chain, config] = kernel;
        // A bilateral filter weights all channels together, so its threads compute whole pixels.
        const bool by_pixels = chain.stencil_at(0)->kind == Stencil::Kind::bilateral;
        return StencilGrid{.tile_width = config.threads,
                           .units_per_pixel = by_pixels ? 1 : chain.widening * chain.target_channels()};
    }
};

}  // namespace

const Engine& direct_engine() {
    static constexpr DirectEngine engine;
    return engine;
}

}  // namespace pixweld
