// Steps that compare samples with a level: abs, clamp and threshold.
#include <fmt/format.h>

#include <limits>

#include "lower/builder.hpp"
#include "pixweld/error.hpp"
#include "steps/families/families.hpp"
#include "steps/levels.hpp"

namespace pixweld {
namespace {

void lower_abs(const Step& /*step*/, Builder& image) { image.tone<device::Absolute>({}); }

void lower_clamp(const Step& step, Builder& image) {
    if (step.number("low") > step.number("high")) {
        throw UsageError(
            fmt::format("low is above white ({}), so give high too, which may be inf", image.white()));
    }
    image.tone<device::Clamp>({step.numbers("low"), step.numbers("high")});
}

void check_clamp(const Step& step) {
    if (step.number("low") <= step.number("high")) return;
    // The default of `high` is white, whose stored value is not known until the image is. `lower_clamp`
    // checks it then.
    if (units_of(step) == Units::stored && step.argument("high").is_default()) return;
    const std::string advice =
        step.argument("high").is_default()
            ? fmt::format(". For the image's own numbers, write clamp({}, units='stored')",
                          step.number("low"))
            : "";
    throw ParseError{step.argument("low").position,
                     fmt::format("clamp: low ({}) must not be above high ({}){}", step.number("low"),
                                 step.number("high"), advice)};
}

void lower_threshold(const Step& step, Builder& image) {
    image.tone<device::Threshold>({step.numbers("t"), {1}});
}

StepEffect clamp_effect(const Step& step, const StepInput& /*input*/) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const bool limits = step.number("low") != -infinity || step.number("high") != infinity;
    return StepEffect::tone(limits ? ValueEffect::shifts : ValueEffect::copies);
}

}  // namespace

std::vector<StepDefinition> limit_steps() {
    using enum Parameter::Kind;
    return {
        {.name = "abs", .help = "The absolute value.", .example = "abs()", .lower = lower_abs},
        {.name = "clamp",
         .help = "Clips to a range. NaN stays NaN.",
         .example = "clamp(0.1, 0.9)",
         .parameters = {level({"low", number, "the lowest level kept", "0", ranges::finite_or_infinite}),
                        level({"high", number, "the highest level kept; white if left out, in any units", "1",
                               ranges::finite_or_infinite})},
         .sliders = {{"low", 0, 1, 0.005}, {"high", 0, 1, 0.005}},
         .lower = lower_clamp,
         .effect = clamp_effect,
         .check = check_clamp},
        {.name = "threshold",
         .help = "Gives white where x > t, and 0 elsewhere. NaN stays NaN.",
         .example = "threshold(0.5)",
         .parameters = {level({"t", number, "the highest level that gives 0"})},
         .sliders = {{"t", 0, 1, 0.005}},
         .lower = lower_threshold,
         .sets_range = true},
    };
}

}  // namespace pixweld
