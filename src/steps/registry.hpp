// The registry of all steps, by name.
#pragma once

#include <string>
#include <string_view>

#include "steps/step.hpp"

namespace pixweld {

/// The step of that name, or null.
const StepDefinition* find_step(std::string_view name);

/// The error message for a name that `find_step` does not know. It suggests the nearest known one.
std::string unknown_step_message(std::string_view name);

}  // namespace pixweld
