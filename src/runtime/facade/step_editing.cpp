#include "runtime/facade/step_editing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pixweld/error.hpp"
#include "runtime/kernel_file.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"
#include "steps/registry.hpp"
#include "syntax/parser.hpp"

namespace pixweld {

RestrictedParser::RestrictedParser(std::string_view trusted_text, Limits limits) : limits_(limits) {
    parse_pipeline(trusted_text, [this](const StepDefinition& step, const Literal& name) {
        return kernels_[name.text] = read_kernel(step, name);
    });
    parse(trusted_text);
}

Pipeline RestrictedParser::parse(std::string_view text) const {
    std::size_t weights = 0;
    std::vector<Step> steps = parse_pipeline(text, [&](const StepDefinition& step, const Literal& name) {
        const auto known = kernels_.find(name.text);
        if (known == kernels_.end()) {
            throw ParseError{name.position,
                             fmt::format("{}: the page cannot open kernel files: give the numbers, or "
                                         "name the file in the pipeline of `pixweld preview`",
                                         step.name)};
        }
        Literal matrix = known->second;
        matrix.position = name.position;
        for (const Literal& row : matrix.items) weights += row.items.size();
        if (weights > limits_.kernel_weights) {
            throw ParseError{name.position, fmt::format("a preview takes at most {} weights from files",
                                                        limits_.kernel_weights)};
        }
        return matrix;
    });
    if (steps.size() > limits_.steps) {
        throw to_pipeline_error(text, {steps[limits_.steps].position,
                                       fmt::format("a preview takes at most {} steps", limits_.steps)});
    }
    return PipelineAccess::of(std::move(steps));
}

std::vector<StepOutline> outline_steps(const Pipeline& pipeline, std::string_view text,
                                       std::optional<Size> size) {
    std::vector<StepOutline> outlines;
    for (const Step& step : PipelineAccess::steps(pipeline)) {
        StepOutline outline{.name = step.definition->name,
                            .text = text.substr(step.position, step.length),
                            .input_size = size};
        for (const Literal& argument : step.arguments) {
            const std::string_view value = text.substr(argument.position, argument.length);
            outline.arguments.push_back(value.substr(0, value.find_last_not_of(" \t\r\n") + 1));
        }
        try {
            if (size) size = PipelineAccess::of({step}).output_size(*size);
        } catch (const UsageError& error) {
            outline.error = error.what();
            size.reset();
        }
        outlines.push_back(std::move(outline));
    }
    return outlines;
}

const Slider* find_slider(std::string_view step, std::string_view parameter) {
    const std::vector<Slider>& sliders = find_step(step)->sliders;
    const auto slider = std::ranges::find(sliders, parameter, &Slider::parameter);
    return slider == sliders.end() ? nullptr : &*slider;
}

bool changes_geometry(const Pipeline& pipeline) {
    return !resamples_of(PipelineAccess::steps(pipeline)).empty();
}

}  // namespace pixweld
