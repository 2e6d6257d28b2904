// The units of levels. A level is a parameter that is a sample value, such as a threshold or an offset.
//
// A level is a fraction of white, or a stored value of the input under `units=stored`. A default keeps its
// meaning under either, so `clamp(16, units=stored)` still ends at white.
#pragma once

#include <optional>
#include <span>

#include "steps/step.hpp"

namespace pixweld {

/// `unstated` levels are fractions too, but `check_levels` refuses those that look like stored numbers.
enum class Units { unstated, fraction, stored };

/// Appends the parameter `units` to a step that has a level. If a released step gains parameters, it must
/// list `units_parameter()` itself, so that `units` keeps its position.
void add_units(StepDefinition& step);
Parameter units_parameter();

/// The step's `units` argument. A step without levels gives `unstated`.
Units units_of(const Step& step);

/// `step` with its levels as fractions, for an input whose stored value of white is `white`.
Step with_levels_as_fractions(Step step, double white);

/// Catches a stored value that was typed as a fraction. If `input` has integers, and a level of unstated
/// units is beyond both 2 and twice the largest magnitude that can reach its step, it throws a UsageError
/// that shows what to write. `highest` is the largest sample, if that is known to be lower than the format's.
/// The steps must suit the input.
void check_levels(std::span<const Step> steps, const Format& input, std::optional<double> highest = {});

}  // namespace pixweld
