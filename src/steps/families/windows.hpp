// Helpers for the schemas of neighbourhood filters: ranges of whole numbers, and the `border` and `fill`
// parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lower/builder.hpp"
#include "steps/step.hpp"

namespace pixweld {

template <int Lowest, int Highest>
bool is_whole(double value) {
    return value >= Lowest && value <= Highest && value == std::floor(value);
}

template <int Highest>
bool is_odd(double value) {
    return is_whole<1, Highest>(value) && static_cast<int>(value) % 2 == 1;
}

/// The step's choice for `parameter` as an enumerator. `names` lists the enumerators' names in order.
template <class Enumeration, class Names>
Enumeration chosen(const Step& step, std::string_view parameter, const Names& names) {
    return static_cast<Enumeration>(std::ranges::find(names, step.choice(parameter)) - names.begin());
}

inline std::vector<Parameter> with_border(std::vector<Parameter> parameters) {
    parameters.push_back({.name = "border",
                          .kind = Parameter::Kind::choice,
                          .help = "what lies beyond the image",
                          .default_value = "replicate",
                          .choices = {border_names.begin(), border_names.end()}});
    parameters.push_back(
        level({.name = "fill",
               .help = "the level of a constant border",
               .default_value = "0",
               .is_used = [](const Step& step) { return step.choice("border") == "constant"; }}));
    return parameters;
}

inline BorderSpec border_of(const Step& step) {
    return {chosen<Border>(step, "border", border_names), step.number("fill")};
}

}  // namespace pixweld
