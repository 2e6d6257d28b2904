// The steps describe themselves, for help texts and for front ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

struct ParameterInfo {
    std::string name;
    std::string accepts;        ///< In words, such as "a number above 0".
    std::string default_value;  ///< As written in a pipeline; empty where a value is required.
    std::string help;
};

struct StepInfo {
    std::string name;
    std::string signature;  ///< Such as "linear(scale, offset=0)".
    std::string help;
    std::string example;
    std::vector<ParameterInfo> parameters;
};

/// In alphabetical order.
std::vector<StepInfo> steps();

/// Throws a UsageError that suggests the nearest name.
StepInfo step(std::string_view name);

}  // namespace pixweld
