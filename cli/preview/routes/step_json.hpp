// Describes steps as the JSON from which the page builds its controls (cli/page/controls.js).
#pragma once

#include "preview/routes/response_body.hpp"
#include "runtime/facade/step_editing.hpp"

namespace pixweld::cli {

/// The schema of every step, with its sliders.
Json describe_steps();

/// The steps of one pipeline, with their arguments as they were typed.
Json describe_outline(const std::vector<StepOutline>& outline);

}  // namespace pixweld::cli
