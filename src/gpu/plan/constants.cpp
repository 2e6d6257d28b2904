#include "gpu/plan/constants.hpp"

#include <stdexcept>

#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/device/values/weights.hpp"

namespace pixweld {
namespace {

/// Appends a stencil's constants in the order that device::Stage and its filter read them.
void add_stencil_constants(std::vector<float>& constants, const FilterStage& stage,
                           const StageOptions& options) {
    const Stencil& stencil = stage.stencil;
    pad_constants(constants);
    constants.insert(constants.end(), {stencil.fill, stencil.last_fill});
    if (options.has_compiled_weights(stencil)) return;
    if (stencil.nodata_samples && stencil.kind != Stencil::Kind::bilateral)
        constants.push_back(stencil.nodata_value());
    const int taps = 2 * (options.radius_x(stage) + options.radius_y(stage)) + 1;
    const std::vector<float> own = stencil.kind == Stencil::Kind::line
                                       ? values::line_constants(stencil.constants, taps)
                                   : stencil.kind == Stencil::Kind::dense
                                       ? values::dense_constants(stencil.constants, 2 * stencil.radius_x + 1)
                                       : stencil.constants;
    constants.insert(constants.end(), own.begin(), own.end());
}

}  // namespace

void pad_constants(std::vector<float>& constants) {
    constants.resize(device::padded(static_cast<int>(constants.size())));
}

std::vector<float> stage_constants(const OpChain& chain, const StageOptions& options) {
    std::vector<float> constants;
    const std::vector<FilterStage> stages = stages_of(chain);
    auto stage = stages.begin();
    for (const Operation& operation : chain.operations) {
        switch (operation.access()) {
            case Access::pointwise: {
                const std::vector<float> own = constants_of(operation.primitive);
                constants.insert(constants.end(), own.begin(), own.end());
                break;
            }
            case Access::stencil: add_stencil_constants(constants, *stage++, options); break;
            case Access::resample: throw std::logic_error("a resample is not part of a stage");
        }
    }
    pad_constants(constants);
    return constants;
}

}  // namespace pixweld
