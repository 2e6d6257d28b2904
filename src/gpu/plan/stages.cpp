#include "gpu/plan/stages.hpp"

#include <algorithm>
#include <bit>

#include "gpu/plan/tuning.hpp"

namespace pixweld {

int FilterStage::capacity(int radius) const {
    if (stencil.kind != Stencil::Kind::line || radius == 0) return radius;
    return static_cast<int>(
        std::max(std::bit_ceil(static_cast<unsigned>(radius)), tuning::plan::smallest_line_capacity));
}

bool FilterStage::has_large_network() const {
    return stencil.kind == Stencil::Kind::median && stencil.shape == Shape::square &&
           stencil.cells() > device::max_network_cells &&
           stencil.radius_x <= tuning::tile::max_sorted_radius && size_of(ranked) > 1 &&
           !stencil.nodata_samples;
}

std::vector<FilterStage> stages_of(const OpChain& chain) {
    const std::size_t integers = chain.integer_operations();
    std::vector<FilterStage> stages;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        const Operation& operation = chain.operations[n];
        switch (operation.access()) {
            case Access::stencil:
                stages.push_back({*chain.stencil_at(n), n, n + 1, operation.channels, operation.channels,
                                  n < integers ? chain.source_type : SampleType::f32});
                break;
            // A chain with resamples is asked only which stencils it has. It is split before it is compiled.
            case Access::resample:
            case Access::pointwise:
                if (stages.empty()) break;
                stages.back().end = n + 1;
                stages.back().channels_after = operation.channels;
                break;
        }
    }
    return stages;
}

}  // namespace pixweld
