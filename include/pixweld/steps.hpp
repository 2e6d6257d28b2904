// Descriptions of the available steps and their parameters, for help texts and user interfaces. `pixweld
// steps` prints the same information.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pixweld/export.h"

namespace pixweld {

struct ParameterInfo {
    std::string name;
    std::string accepts;        ///< The valid values in words, such as "a number above 0".
    std::string default_value;  ///< As it is written in a pipeline; empty if the parameter is required.
    std::string help;

    /// The kind of value: "number", "per_channel" (a number or a list), "list", "matrix", "kernel" (a matrix
    /// or a file's name), "size" (a number, or a width and a height) or "choice".
    std::string kind;
    /// The words that a choice accepts, or that may be given in place of a number.
    std::vector<std::string> choices;
    /// The value is a sample level, measured in the units that the step's `units` parameter selects.
    bool is_level = false;
};

struct StepInfo {
    std::string name;
    std::string signature;  ///< Such as "linear(scale, offset=0)".
    std::string help;
    std::string example;
    std::vector<ParameterInfo> parameters;
};

/// Describes all steps, in alphabetical order.
PIXWELD_API std::vector<StepInfo> steps();

/// Describes one step. For an unknown name, throws a UsageError that suggests the nearest one.
PIXWELD_API StepInfo step(std::string_view name);

}  // namespace pixweld
