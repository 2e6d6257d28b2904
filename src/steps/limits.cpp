// Steps that compare.
#include <fmt/format.h>

#include <limits>

#include "plan/builder.hpp"
#include "steps/families.hpp"

namespace pixweld {
namespace {

void lower_abs(const Step& /*step*/, Builder& image) { image.tone<device::Absolute>({}); }

void lower_clamp(const Step& step, Builder& image) {
    image.tone<device::Clamp>({step.numbers("low"), step.numbers("high")});
}

void check_clamp(const Step& step) {
    if (step.number("low") <= step.number("high")) return;
    throw Mistake{step.argument("low").position, fmt::format("clamp: low ({}) must not be above high ({})",
                                                             step.number("low"), step.number("high"))};
}

void lower_threshold(const Step& step, Builder& image) {
    image.tone<device::Threshold>({step.numbers("t"), {1}});
}

StepEffect clamp_effect(const Step& step, const StepInput& /*input*/) {
    constexpr double endless = std::numeric_limits<double>::infinity();
    const bool limits = step.number("low") != -endless || step.number("high") != endless;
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
         .parameters = {{"low", number, "the lowest value kept", "0", ranges::finite_or_infinite},
                        {"high", number, "the highest value kept", "1", ranges::finite_or_infinite}},
         .sliders = {{"low", 0, 1, 0.005}, {"high", 0, 1, 0.005}},
         .lower = lower_clamp,
         .effect = clamp_effect,
         .check = check_clamp},
        {.name = "threshold",
         .help = "1 where x > t, else 0. NaN stays NaN.",
         .example = "threshold(0.5)",
         .parameters = {{"t", number, "the highest value that gives 0"}},
         .sliders = {{"t", 0, 1, 0.005}},
         .lower = lower_threshold},
    };
}

}  // namespace pixweld
