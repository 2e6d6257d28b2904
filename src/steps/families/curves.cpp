// Steps that apply a non-linear tone curve.
#include "lower/builder.hpp"
#include "pixweld/device/values/color.hpp"
#include "steps/families/families.hpp"

namespace pixweld {
namespace {

const values::ToeCurve& toe_of(const std::string& name) {
    return name == "srgb" ? values::srgb_curve : values::bt709_curve;
}

void decode(const std::string& name, Builder& image) {
    if (name == "pq") return image.curve<device::PqDecode>({});
    if (name == "hlg") return image.curve<device::HlgDecode>({});
    image.curve<device::ToeDecode>(toe_of(name).decoding());
}

void encode(const std::string& name, Builder& image) {
    if (name == "pq") return image.curve<device::PqEncode>({});
    if (name == "hlg") return image.curve<device::HlgEncode>({});
    image.curve<device::ToeEncode>(toe_of(name).encoding());
}

void lower_transfer(const Step& step, Builder& image) {
    const std::string& source = step.choice("source");
    const std::string& target = step.choice("target");
    if (source == target) return;
    if (source != "linear") decode(source, image);
    if (target != "linear") encode(target, image);
}

void lower_gamma(const Step& step, Builder& image) {
    image.curve<device::Power>(std::array{1 / step.number("g")});
}

StepEffect gamma_effect(const Step& step, const StepInput& /*input*/) {
    return StepEffect::tone(step.number("g") == 1 ? ValueEffect::copies : ValueEffect::remaps);
}

StepEffect transfer_effect(const Step& step, const StepInput& /*input*/) {
    if (step.choice("source") == step.choice("target")) return {};
    return {ValueEffect::remaps, /*is_tone=*/true, /*picks_channels=*/false, step.choice("source"),
            step.choice("target")};
}

}  // namespace

std::vector<StepDefinition> curve_steps() {
    using enum Parameter::Kind;
    const std::vector<std::string_view> curves = {"linear", "srgb", "bt709", "pq", "hlg"};
    return {
        {.name = "gamma",
         .help = "Raises to the power 1/g. For negative values, the curve is mirrored.",
         .example = "gamma(2.2)",
         .parameters = {{"g", number, "the gamma; above 1 lifts the shadows", "", ranges::positive}},
         .sliders = {{"g", 0.2, 4, 0.01}},
         .lower = lower_gamma,
         .effect = gamma_effect},
        {.name = "transfer",
         .help = "Converts between transfer curves. bt709 is the camera curve, linear 1 is 10,000 cd/m2 for "
                 "pq, and hlg has no OOTF. For negative values, the curve is mirrored.",
         .example = "transfer(srgb, linear)",
         .parameters = {{.name = "source", .kind = choice, .help = "the input's curve", .choices = curves},
                        {.name = "target", .kind = choice, .help = "the result's curve", .choices = curves}},
         .lower = lower_transfer,
         .effect = transfer_effect},
    };
}

}  // namespace pixweld
