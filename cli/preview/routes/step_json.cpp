#include "preview/routes/step_json.hpp"

#include "pixweld/steps.hpp"

namespace pixweld::cli {
namespace {

Json describe_slider(const Slider* slider) {
    if (slider == nullptr) return nullptr;
    // The side is sent as an index into [width, height].
    const Json side =
        slider->side == Slider::Side::none ? Json() : Json(slider->side == Slider::Side::width ? 0 : 1);
    return {{"low", slider->low},    {"high", slider->high},         {"step", slider->step},
            {"side", side},          {"excludes", slider->excludes}, {"less", slider->reduced_by},
            {"stops", slider->stops}};
}

}  // namespace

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
                                  {"slider", describe_slider(find_slider(step.name, parameter.name))}});
        }
        all.push_back({{"name", step.name},
                       {"help", step.help},
                       {"example", step.example},
                       {"parameters", parameters}});
    }
    return all;
}

Json describe_outline(const std::vector<StepOutline>& outline) {
    Json all = Json::array();
    for (const StepOutline& step : outline) {
        Json entry = {{"name", step.name}, {"text", step.text}, {"values", step.arguments}};
        if (step.input_size) entry["size"] = describe_size(*step.input_size);
        if (!step.error.empty()) entry["error"] = step.error;
        all.push_back(std::move(entry));
    }
    return all;
}

}  // namespace pixweld::cli
