// Levels: the parameters that are sample values, such as a threshold or an offset.
//
// A level is a fraction of white, or under `units=stored` one of the input's own numbers. A level that is
// left out keeps its meaning under either, so `clamp(16, units=stored)` ends at white.
#pragma once

#include <optional>
#include <span>

#include "steps/step.hpp"

namespace pixweld {

/// `unstated` levels are fractions too, but `check_levels` refuses those that look like stored numbers.
enum class Units { unstated, fraction, stored };

/// Gives a step that has a level the parameter `units`, as its last. A released step that gains parameters
/// keeps `units` in its position by listing `units_parameter()` itself.
void add_units(StepDefinition& step);
Parameter units_parameter();

Units units_of(const Step& step);

/// The same step with its levels as fractions, for an input whose stored number `white` means 1.
Step in_fractions(Step step, double white);

/// Throws a UsageError that shows the right spellings if `input` has integers and a level of unstated units
/// is beyond both 2 and twice the largest magnitude that can reach its step. `highest` is the largest sample,
/// if that is known to be lower than the format's. The steps must suit the input.
void check_levels(std::span<const Step> steps, const Format& input, std::optional<double> highest = {});

}  // namespace pixweld
