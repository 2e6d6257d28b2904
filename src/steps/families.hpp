// Each file of this folder defines one family of steps, and has one line in each of the two lists below.
#pragma once

#include <array>
#include <vector>

#include "pipeline/step.hpp"

namespace pixweld {

std::vector<StepDefinition> channel_steps();
std::vector<StepDefinition> curve_steps();
std::vector<StepDefinition> limit_steps();
std::vector<StepDefinition> linear_steps();

inline constexpr std::array step_families = {channel_steps, curve_steps, limit_steps, linear_steps};

}  // namespace pixweld
