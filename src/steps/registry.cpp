#include "steps/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <vector>

#include "core/fork_safety.hpp"
#include "pixweld/error.hpp"
#include "pixweld/steps.hpp"
#include "steps/families/families.hpp"
#include "steps/levels.hpp"

namespace pixweld {
namespace {

const std::vector<StepDefinition>& definitions() {
    // The list is never destroyed: pipelines point into it, and may be in use while the process exits.
    return fork_safe_static([] {
        std::vector<StepDefinition> steps;
        for (const auto family : step_families) std::ranges::move(family(), std::back_inserter(steps));
        std::ranges::for_each(steps, add_units);
        std::ranges::sort(steps, {}, &StepDefinition::name);
        return steps;
    });
}

std::size_t edit_distance(std::string_view typed, std::string_view name) {
    std::vector<std::size_t> row(name.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : typed) {
        std::size_t diagonal = row[0]++;
        for (std::size_t n = 1; n < row.size(); ++n) {
            const std::size_t replaced = diagonal + (std::tolower(letter) == name[n - 1] ? 0 : 1);
            diagonal = row[n];
            row[n] = std::min({replaced, row[n] + 1, row[n - 1] + 1});
        }
    }
    return row.back();
}

StepInfo describe(const StepDefinition& step) {
    StepInfo info{
        std::string(step.name), signature(step), std::string(step.help), std::string(step.example), {}};
    constexpr std::array kinds = {"number", "per_channel", "list", "matrix", "kernel", "size", "choice"};
    for (const Parameter& parameter : step.parameters) {
        info.parameters.push_back({std::string(parameter.name),
                                   accepts(parameter),
                                   std::string(parameter.default_value),
                                   std::string(parameter.help),
                                   kinds.at(static_cast<std::size_t>(parameter.kind)),
                                   {parameter.choices.begin(), parameter.choices.end()},
                                   parameter.is_level});
    }
    return info;
}

}  // namespace

const StepDefinition* find_step(std::string_view name) {
    const auto found = std::ranges::find(definitions(), name, &StepDefinition::name);
    return found == definitions().end() ? nullptr : &*found;
}

std::string unknown_step_message(std::string_view name) {
    name = name.substr(0, 40);
    // A name with the same start is the better guess, although "grayscale" is many edits away from "gray".
    const auto distance = [name](const StepDefinition& step) {
        const bool same_start =
            name.size() >= 3 && (step.name.starts_with(name) || name.starts_with(step.name));
        return same_start ? 1 : edit_distance(name, step.name);
    };
    const StepDefinition& nearest = *std::ranges::min_element(definitions(), {}, distance);
    const bool close = distance(nearest) <= std::max<std::size_t>(2, name.size() / 2);
    return fmt::format("unknown step '{}'; {}`pixweld steps` lists them all", name,
                       close ? fmt::format("did you mean '{}'? ", nearest.name) : "");
}

std::vector<StepInfo> steps() {
    std::vector<StepInfo> all;
    for (const StepDefinition& definition : definitions()) all.push_back(describe(definition));
    return all;
}

StepInfo step(std::string_view name) {
    const StepDefinition* definition = find_step(name);
    if (definition == nullptr) throw UsageError(unknown_step_message(name));
    return describe(*definition);
}

}  // namespace pixweld
