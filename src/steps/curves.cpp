// Steps that bend the tone scale.
#include "plan/builder.hpp"
#include "steps/families.hpp"

namespace pixweld {
namespace {

/// slope * x up to `linear_end`, then (1 + offset) * x^exponent - offset.
struct ToeCurve {
    double linear_end;
    double encoded_end;
    double slope;
    double offset;
    double exponent;
};

constexpr ToeCurve srgb = {0.0031308, 0.04045, 12.92, 0.055, 1 / 2.4};  // IEC 61966-2-1
constexpr ToeCurve bt709 = {0.018, 0.081, 4.5, 0.099, 0.45};            // ITU-R BT.709

void decode(const std::string& name, Builder& image) {
    if (name == "pq") return image.curve<device::PqDecode>({});
    if (name == "hlg") return image.curve<device::HlgDecode>({});
    const ToeCurve& toe = name == "srgb" ? srgb : bt709;
    image.curve<device::ToeDecode>({toe.encoded_end, 1 / toe.slope, 1 / (1 + toe.offset), 1 / toe.exponent});
}

void encode(const std::string& name, Builder& image) {
    if (name == "pq") return image.curve<device::PqEncode>({});
    if (name == "hlg") return image.curve<device::HlgEncode>({});
    const ToeCurve& toe = name == "srgb" ? srgb : bt709;
    image.curve<device::ToeEncode>({toe.linear_end, toe.slope, toe.offset, toe.exponent});
}

void lower_transfer(const Step& step, Builder& image) {
    const std::string& source = step.choice("source");
    const std::string& target = step.choice("target");
    if (source == target) return;
    if (source != "linear") decode(source, image);
    if (target != "linear") encode(target, image);
}

void lower_gamma(const Step& step, Builder& image) { image.curve<device::Power>({1 / step.number("g")}); }

}  // namespace

std::vector<StepDefinition> curve_steps() {
    using enum Parameter::Kind;
    const std::vector<std::string_view> curves = {"linear", "srgb", "bt709", "pq", "hlg"};
    return {
        {.name = "gamma",
         .help = "Raises to the power 1/g. Negative values mirror.",
         .example = "gamma(2.2)",
         .parameters = {{"g", number, "above 1 lifts the shadows", "", ranges::positive}},
         .lower = lower_gamma},
        {.name = "transfer",
         .help = "Converts between transfer curves. bt709 is the camera curve, linear 1 is 10,000 cd/m2 for "
                 "pq, and hlg has no OOTF. Negative values mirror.",
         .example = "transfer(srgb, linear)",
         .parameters = {{.name = "source", .kind = choice, .help = "the input's curve", .choices = curves},
                        {.name = "target", .kind = choice, .help = "the result's curve", .choices = curves}},
         .lower = lower_transfer},
    };
}

}  // namespace pixweld
