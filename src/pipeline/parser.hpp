// From text to checked steps.
//
//     pipeline = [ step { "|" step } ]
//     step     = name "(" [ argument { "," argument } [ "," ] ] ")"
//     argument = [ name "=" ] ( number | string | word | list )
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "pipeline/step.hpp"

namespace pixweld {

inline constexpr std::size_t max_steps = 1000;

/// Throws a PipelineError.
std::vector<Step> parse_pipeline(std::string_view text);

}  // namespace pixweld
