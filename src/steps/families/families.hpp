// The families of steps, from which the registry is filled. Each has a file in this folder, and one entry in
// each of the two lists below.
#pragma once

#include <array>
#include <vector>

#include "steps/step.hpp"

namespace pixweld {

std::vector<StepDefinition> blur_steps();
std::vector<StepDefinition> channel_steps();
std::vector<StepDefinition> convolution_steps();
std::vector<StepDefinition> curve_steps();
std::vector<StepDefinition> geometry_steps();
std::vector<StepDefinition> limit_steps();
std::vector<StepDefinition> linear_steps();
std::vector<StepDefinition> rank_steps();
std::vector<StepDefinition> yuv_steps();

/// The step that composites on a background, which no pipeline's text can name. pixweld appends it when the
/// output format has no alpha: see Builder::flatten.
Step flatten_step(const std::array<double, 3>& background, bool clips);

inline constexpr std::array step_families = {blur_steps,   channel_steps,  convolution_steps,
                                             curve_steps,  geometry_steps, limit_steps,
                                             linear_steps, rank_steps,     yuv_steps};

}  // namespace pixweld
