// The steps describe themselves, for help texts and for front ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pixweld/export.h"

namespace pixweld {

struct ParameterInfo {
    std::string name;
    std::string accepts;        ///< In words, such as "a number above 0".
    std::string default_value;  ///< As written in a pipeline; empty where a value is required.
    std::string help;

    /// "number", "per_channel" (a number or a list), "list", "matrix", "kernel" (a matrix or a file's name),
    /// "size" (a number, or a width and a height) or "choice".
    std::string kind;
    std::vector<std::string> choices;  ///< For a number, the words that may stand in its place.
    bool is_level = false;             ///< The step's `units` say what its numbers count.
};

struct StepInfo {
    std::string name;
    std::string signature;  ///< Such as "linear(scale, offset=0)".
    std::string help;
    std::string example;
    std::vector<ParameterInfo> parameters;
};

/// In alphabetical order.
PIXWELD_API std::vector<StepInfo> steps();

/// Throws a UsageError that suggests the nearest name.
PIXWELD_API StepInfo step(std::string_view name);

}  // namespace pixweld
