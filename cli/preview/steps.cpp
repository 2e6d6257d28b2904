#include "preview/steps.hpp"

#include <fmt/format.h>

#include "pixweld/error.hpp"
#include "pixweld/steps.hpp"
#include "preview/limits.hpp"
#include "runtime/kernel_file.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/registry.hpp"
#include "syntax/parser.hpp"

namespace pixweld::cli {
namespace {

Json describe_slider(const StepDefinition& step, std::string_view parameter) {
    const auto slider = std::ranges::find(step.sliders, parameter, &Slider::parameter);
    if (slider == step.sliders.end()) return nullptr;
    // The side is sent as an index into [width, height].
    const Json side =
        slider->side == Slider::Side::none ? Json() : Json(slider->side == Slider::Side::width ? 0 : 1);
    return {{"low", slider->low},           {"high", slider->high}, {"step", slider->step},  {"side", side},
            {"excludes", slider->excludes}, {"less", slider->less}, {"stops", slider->stops}};
}

}  // namespace

PageParser::PageParser(std::string_view first_text) {
    parse_pipeline(first_text, [this](const StepDefinition& step, const Literal& name) {
        return kernels_[name.text] = read_kernel(step, name);
    });
    parse(first_text);
}

Pipeline PageParser::parse(std::string_view text) const {
    std::size_t weights = 0;
    std::vector<Step> steps = parse_pipeline(text, [&](const StepDefinition& step, const Literal& name) {
        const auto known = kernels_.find(name.text);
        if (known == kernels_.end()) {
            throw Mistake{name.position,
                          fmt::format("{}: the page cannot open kernel files: give the numbers, or "
                                      "name the file in the pipeline of `pixweld preview`",
                                      step.name)};
        }
        Literal matrix = known->second;
        matrix.position = name.position;
        for (const Literal& row : matrix.items) weights += row.items.size();
        if (weights > limits::kernel_weights) {
            throw Mistake{name.position, fmt::format("a preview takes at most {} weights from files",
                                                     limits::kernel_weights)};
        }
        return matrix;
    });
    if (steps.size() > limits::steps) {
        throw error_at(text, {steps[limits::steps].position,
                              fmt::format("a preview takes at most {} steps", limits::steps)});
    }
    return PipelineAccess::of(std::move(steps));
}

Json describe_steps() {
    Json all = Json::array();
    for (const StepInfo& step : steps()) {
        Json parameters = Json::array();
        for (const ParameterInfo& parameter : step.parameters) {
            parameters.push_back({{"name", parameter.name},
                                  {"help", parameter.accepts + "; " + parameter.help},
                                  {"default", parameter.default_value},
                                  {"kind", parameter.kind},
                                  {"choices", parameter.choices},
                                  {"level", parameter.is_level},
                                  {"slider", describe_slider(*find_step(step.name), parameter.name)}});
        }
        all.push_back({{"name", step.name},
                       {"help", step.help},
                       {"example", step.example},
                       {"parameters", parameters}});
    }
    return all;
}

Json outline_of(const Pipeline& pipeline, std::string_view text, std::optional<Size> size) {
    Json outline = Json::array();
    for (const Step& step : PipelineAccess::steps(pipeline)) {
        Json entry = {{"name", step.definition->name},
                      {"text", text.substr(step.position, step.length)},
                      {"values", Json::array()}};
        for (const Literal& argument : step.arguments) {
            const std::string_view value = text.substr(argument.position, argument.length);
            entry["values"].push_back(value.substr(0, value.find_last_not_of(" \t\r\n") + 1));
        }
        try {
            if (size) entry["size"] = describe_size(*size);
            if (size) size = PipelineAccess::of({step}).output_size(*size);
        } catch (const UsageError& error) {
            entry["error"] = error.what();
            size.reset();
        }
        outline.push_back(std::move(entry));
    }
    return outline;
}

}  // namespace pixweld::cli
