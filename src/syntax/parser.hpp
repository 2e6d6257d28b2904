// From text to checked steps.
//
//     pipeline = [ step { "|" step } ]
//     step     = name "(" [ argument { "," argument } [ "," ] ] ")"
//     argument = [ name "=" ] ( number | string | word | list )
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "pixweld/error.hpp"
#include "steps/step.hpp"

namespace pixweld {

inline constexpr std::size_t max_steps = 1000;

/// Gives the matrix for the name of a kernel's file, or throws a Mistake.
using KernelReader = std::function<Literal(const StepDefinition&, const Literal& name)>;

/// Throws a PipelineError.
std::vector<Step> parse_pipeline(std::string_view text, const KernelReader& kernel_reader);

PipelineError error_at(std::string_view text, const Mistake& mistake);

}  // namespace pixweld
