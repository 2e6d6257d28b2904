// All steps, by name.
#pragma once

#include <string>
#include <string_view>

#include "steps/step.hpp"

namespace pixweld {

/// Null if there is none.
const StepDefinition* find_step(std::string_view name);

/// The complaint about a name that `find_step` does not know, with the nearest one that it does.
std::string unknown_step(std::string_view name);

}  // namespace pixweld
