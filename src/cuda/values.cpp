// The values of a kernel, in the order that the kernel library reads them.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "core/samples.hpp"
#include "cuda/generator.hpp"
#include "pixweld/device/engines/area.hpp"
#include "pixweld/device/values/weights.hpp"

namespace pixweld::cuda {
namespace {

void pad(std::vector<float>& constants) {
    constants.resize(device::padded(static_cast<int>(constants.size())));
}

/// In the order that `Stage` and the filters read them.
void add_constants(std::vector<float>& constants, const FilterStage& stage, Engine engine) {
    const Area& area = stage.area;
    pad(constants);
    constants.insert(constants.end(), {area.fill, area.last_fill});
    if (has_known_weights(area, engine)) return;
    if (area.holes && area.kind != Area::Kind::bilateral) constants.push_back(area.hole());
    const int taps = 2 * (stage.capacity_x(engine) + stage.capacity_y(engine)) + 1;
    const std::vector<float> own =
        area.kind == Area::Kind::line    ? values::line_constants(area.constants, taps)
        : area.kind == Area::Kind::dense ? values::dense_constants(area.constants, 2 * area.radius_x + 1)
                                         : area.constants;
    constants.insert(constants.end(), own.begin(), own.end());
}

/// In the order that `ExactRank` reads them.
std::vector<float> exact_constants(const Area& area, SampleType type) {
    const NodataRange holes = area.holes.value_or(NodataRange{0});
    std::vector<float> constants;
    for (const double number : {area.exact_fill.value(), holes.value, holes.lowest, holes.highest}) {
        std::array<float, 2> words{};
        store_samples(type, {&number, 1}, reinterpret_cast<std::byte*>(words.data()));
        constants.insert(constants.end(), words.begin(), words.end());
    }
    return constants;
}

device::Instruction instruction_for(const Operation& operation, int first_constant) {
    using device::Instruction;
    const int channels = operation.channels;
    return std::visit(
        Overloaded{
            [&](const Tone& tone) -> Instruction {
                return {Instruction::tone, tone.function.index, tone.weighing, channels,
                        tone.count,        tone.stride(),       first_constant};
            },
            [&](const Matrix& matrix) -> Instruction {
                const Weighing weighing = matrix.premultiplied ? Weighing::as_straight : Weighing::none;
                return {Instruction::matrix, 0, weighing, channels, matrix.rows, matrix.columns + 1,
                        first_constant};
            },
            [&](const Select& /*select*/) -> Instruction {
                return {Instruction::select, 0, Weighing::none, channels, 0, 0, first_constant};
            },
            [&](const Blend& blend) -> Instruction {
                return {Instruction::blending, blend.function.index, Weighing::none, channels, blend.count, 0,
                        first_constant};
            },
            [](const auto& /*other*/) -> Instruction { throw std::logic_error("it is not pointwise"); }},
        operation.primitive);
}

}  // namespace

KernelValues generate_values(const Part& part, const Schedule& schedule) {
    const Kernel& kernel = part.kernel;
    KernelValues values;
    if (kernel.is_exact()) {
        values.constants = exact_constants(*kernel.area_at(0), kernel.source_type);
        return values;
    }
    const auto append = [&values](const auto& numbers) {
        values.constants.insert(values.constants.end(), numbers.begin(), numbers.end());
    };
    if (schedule.interpreted || part.layout.engine == Engine::restore) append(kernel.copies);
    const std::vector<FilterStage> stages = stages_of(kernel);
    auto stage = stages.begin();
    for (const Operation& operation : kernel.operations) {
        const auto first_constant = static_cast<int>(values.constants.size());
        if (std::holds_alternative<Area>(operation.primitive)) {
            add_constants(values.constants, *stage++, part.layout.engine);
        } else {
            append(constants_of(operation.primitive));
        }
        if (!schedule.interpreted) continue;
        values.instructions.push_back(instruction_for(operation, first_constant));
        if (const auto* select = std::get_if<Select>(&operation.primitive)) append(select->picks);
    }
    if (part.layout.engine != Engine::stream) pad(values.constants);
    return values;
}

std::vector<float> generate_constants(const Legs& legs) {
    std::vector<float> constants;
    for (const Kernel& leg : {legs.front, legs.back}) {
        const std::vector<float> own = generate_values({leg, {Engine::frame}}, {}).constants;
        constants.insert(constants.end(), own.begin(), own.end());
    }
    // One spare, as an array cannot be empty.
    constants.push_back(0);
    pad(constants);
    return constants;
}

}  // namespace pixweld::cuda
