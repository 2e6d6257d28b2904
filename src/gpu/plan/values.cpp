// The values of a kernel, in the order that the kernel library reads them.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "core/samples.hpp"
#include "gpu/plan/generator.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/device/values/weights.hpp"

namespace pixweld::cuda {
namespace {

void pad(std::vector<float>& constants) {
    constants.resize(device::padded(static_cast<int>(constants.size())));
}

/// In the order that `Stage` and the filters read them.
void add_constants(std::vector<float>& constants, const FilterStage& stage, Engine engine) {
    const Stencil& stencil = stage.stencil;
    pad(constants);
    constants.insert(constants.end(), {stencil.fill, stencil.last_fill});
    if (has_known_weights(stencil, engine)) return;
    if (stencil.holes && stencil.kind != Stencil::Kind::bilateral) constants.push_back(stencil.hole());
    const int taps = 2 * (stage.capacity_x(engine) + stage.capacity_y(engine)) + 1;
    const std::vector<float> own = stencil.kind == Stencil::Kind::line
                                       ? values::line_constants(stencil.constants, taps)
                                   : stencil.kind == Stencil::Kind::dense
                                       ? values::dense_constants(stencil.constants, 2 * stencil.radius_x + 1)
                                       : stencil.constants;
    constants.insert(constants.end(), own.begin(), own.end());
}

/// In the order that `ExactRank` reads them.
std::vector<float> exact_constants(const Stencil& stencil, SampleType type) {
    const NodataRange holes = stencil.holes.value_or(NodataRange{0});
    std::vector<float> constants;
    for (const double number : {stencil.exact_fill.value(), holes.value, holes.lowest, holes.highest}) {
        std::array<float, 2> words{};
        store_samples(type, {&number, 1}, reinterpret_cast<std::byte*>(words.data()));
        constants.insert(constants.end(), words.begin(), words.end());
    }
    return constants;
}

device::Instruction instruction_for(const Operation& operation, int first_constant) {
    using device::Instruction;
    const int channels = operation.channels;
    return match(
        operation.primitive,
        [&](const Tone& tone) -> Instruction {
            return {Instruction::tone, tone.function.index, tone.alpha_mode, channels,
                    tone.count,        tone.stride(),       first_constant};
        },
        [&](const Matrix& matrix) -> Instruction {
            const AlphaMode alpha_mode = matrix.premultiplied ? AlphaMode::as_straight : AlphaMode::none;
            return {Instruction::matrix, 0, alpha_mode, channels, matrix.rows, matrix.columns + 1,
                    first_constant};
        },
        [&](const Select& /*select*/) -> Instruction {
            return {Instruction::select, 0, AlphaMode::none, channels, 0, 0, first_constant};
        },
        [&](const Blend& blend) -> Instruction {
            return {Instruction::blending, blend.function.index, AlphaMode::none, channels, blend.count, 0,
                    first_constant};
        },
        [](const Stencil& /*stencil*/) -> Instruction {
            throw std::logic_error("a stencil is not pointwise");
        },
        [](const Resample& /*resample*/) -> Instruction {
            throw std::logic_error("a resample is not pointwise");
        });
}

}  // namespace

KernelValues generate_values(const FusedKernel& part, const Schedule& schedule) {
    const OpChain& chain = part.chain;
    KernelValues values;
    if (chain.is_exact()) {
        values.constants = exact_constants(*chain.stencil_at(0), chain.source_type);
        return values;
    }
    const auto append = [&values](const auto& numbers) {
        values.constants.insert(values.constants.end(), numbers.begin(), numbers.end());
    };
    if (schedule.interpreted || part.config.engine == Engine::restore) append(chain.copies);
    const std::vector<FilterStage> stages = stages_of(chain);
    auto stage = stages.begin();
    for (const Operation& operation : chain.operations) {
        const auto first_constant = static_cast<int>(values.constants.size());
        if (std::holds_alternative<Stencil>(operation.primitive)) {
            add_constants(values.constants, *stage++, part.config.engine);
        } else {
            append(constants_of(operation.primitive));
        }
        if (!schedule.interpreted) continue;
        values.instructions.push_back(instruction_for(operation, first_constant));
        if (const auto* select = std::get_if<Select>(&operation.primitive)) append(select->picks);
    }
    if (part.config.engine != Engine::stream) pad(values.constants);
    return values;
}

std::vector<float> generate_constants(const FrameSplit& split) {
    std::vector<float> constants;
    for (const OpChain& leg : {split.front, split.back}) {
        const std::vector<float> own = generate_values({leg, {Engine::frame}}, {}).constants;
        constants.insert(constants.end(), own.begin(), own.end());
    }
    // One spare, as an array cannot be empty.
    constants.push_back(0);
    pad(constants);
    return constants;
}

}  // namespace pixweld::cuda
