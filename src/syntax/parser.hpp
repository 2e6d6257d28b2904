// Parses a pipeline's text into steps, and checks their arguments against the steps' schemas.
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

/// Returns the matrix in the file that `name` names, or throws a ParseError. The parser itself opens no file.
using KernelReader = std::function<Literal(const StepDefinition&, const Literal& name)>;

/// Throws a PipelineError that points at the first error in `text`.
std::vector<Step> parse_pipeline(std::string_view text, const KernelReader& kernel_reader);

/// Turns `error` into a message that gives the column, and quotes `text` with a caret under it.
PipelineError to_pipeline_error(std::string_view text, const ParseError& error);

}  // namespace pixweld
