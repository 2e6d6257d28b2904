// Steps for working in YUV.
#include <fmt/format.h>

#include "lower/builder.hpp"
#include "steps/families/families.hpp"

namespace pixweld {
namespace {

constexpr Range standard = {" that is 601, 709 or 2020",
                            [](double value) { return value == 601 || value == 709 || value == 2020; }};

Yuv yuv_of(const Step& step) {
    return {parse_yuv_matrix(fmt::format("{}", step.number("matrix"))),
            parse_yuv_range(step.choice("range"))};
}

std::string encoding_of(const Step& step) {
    return fmt::format("yuv {} {}", step.number("matrix"), step.choice("range"));
}

StepEffect to_yuv_effect(const Step& step, const StepInput& /*input*/) {
    return {ValueEffect::remaps, /*is_tone=*/true, /*picks_channels=*/false, "rgb", encoding_of(step)};
}

StepEffect to_rgb_effect(const Step& step, const StepInput& /*input*/) {
    return {ValueEffect::remaps, /*is_tone=*/true, /*picks_channels=*/false, encoding_of(step), "rgb"};
}

}  // namespace

std::vector<StepDefinition> yuv_steps() {
    using enum Parameter::Kind;
    const std::vector<Parameter> parameters = {
        {"matrix", number, "the ITU-R recommendation", "709", standard},
        {.name = "range",
         .kind = choice,
         .help = "limited has Y from 16/255 to 235/255",
         .default_value = "limited",
         .choices = {"limited", "full"}}};
    const std::vector<Slider> sliders = {{.parameter = "matrix", .stops = {601, 709, 2020}}};
    return {
        {.name = "to_yuv",
         .help =
             "Turns the first three channels into Y, U and V, with U and V centred on 128/255. YUV memory "
             "formats need no such step: steps see them as RGB.",
         .example = "to_yuv(601, full)",
         .parameters = parameters,
         .sliders = sliders,
         .lower = [](const Step& step, Builder& image) { image.to_yuv(yuv_of(step)); },
         .effect = to_yuv_effect},
        {.name = "to_rgb",
         .help = "The inverse of to_yuv.",
         .example = "to_rgb(601, full)",
         .parameters = parameters,
         .sliders = sliders,
         .lower = [](const Step& step, Builder& image) { image.to_rgb(yuv_of(step)); },
         .effect = to_rgb_effect},
    };
}

}  // namespace pixweld
