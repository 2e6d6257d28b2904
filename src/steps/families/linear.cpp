// Steps that multiply and add.
#include "lower/builder.hpp"
#include "steps/families/families.hpp"

namespace pixweld {
namespace {

void lower_exposure(const Step& step, Builder& image) { image.tone<device::Scale>({step.numbers("gain")}); }

void lower_linear(const Step& step, Builder& image) {
    image.tone<device::Affine>({step.numbers("scale"), step.numbers("offset")});
}

void lower_normalize(const Step& step, Builder& image) {
    PerChannel offsets = step.numbers("mean");
    PerChannel gains = step.numbers("std");
    for (double& offset : offsets) offset = -offset;
    for (double& gain : gains) gain = 1 / gain;
    // Subtracting first keeps the digits of data that lies close to a large mean, such as heights.
    image.tone<device::Affine>({{1}, offsets});
    image.tone<device::Scale>({gains});
}

void lower_invert(const Step& /*step*/, Builder& image) { image.tone<device::Affine>({{-1}, {1}}); }

StepEffect affine_effect(bool keeps_scale, bool keeps_zero) {
    using enum ValueEffect;
    return StepEffect::tone(!keeps_scale ? remaps : keeps_zero ? copies : shifts);
}

StepEffect exposure_effect(const Step& step, const StepInput& /*input*/) {
    return affine_effect(step.is_all("gain", 1), /*keeps_zero=*/true);
}

StepEffect linear_effect(const Step& step, const StepInput& /*input*/) {
    return affine_effect(step.is_all("scale", 1), step.is_all("offset", 0));
}

StepEffect normalize_effect(const Step& step, const StepInput& /*input*/) {
    return affine_effect(step.is_all("std", 1), step.is_all("mean", 0));
}

}  // namespace

std::vector<StepDefinition> linear_steps() {
    using enum Parameter::Kind;
    return {
        {.name = "exposure",
         .help = "Brightens or darkens: x * gain.",
         .example = "exposure(1.5)",
         .parameters = {{"gain", number, "the factor; 2 is one stop brighter"}},
         .sliders = {{"gain", 0, 4, 0.01}},
         .lower = lower_exposure,
         .effect = exposure_effect},
        {.name = "linear",
         .help = "Multiplies and adds: x * scale + offset.",
         .example = "linear([1.1, 1, 0.9], offset=0.02)",
         .parameters = {{"scale", per_channel, "the factor"},
                        level({"offset", per_channel, "the level added", "0"})},
         .sliders = {{"scale", 0, 4, 0.01}, {"offset", -1, 1, 0.005}},
         .lower = lower_linear,
         .effect = linear_effect},
        {.name = "normalize",
         .help = "Computes (x - mean) / std, as a model expects its input. The result is f32, unless a type "
                 "is named "
                 "or the output holds only integers.",
         .example = "normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])",
         .parameters = {level({"mean", per_channel, "the level that becomes 0"}),
                        level({"std", per_channel, "the difference of levels that becomes 1", "",
                               ranges::not_zero})},
         .sliders = {{"mean", 0, 1, 0.005}, {"std", 0.005, 1, 0.005}},
         .lower = lower_normalize,
         .effect = normalize_effect,
         .sets_range = true,
         .result_type = SampleType::f32},
        {.name = "invert", .help = "The negative: 1 - x.", .example = "invert()", .lower = lower_invert},
    };
}

}  // namespace pixweld
