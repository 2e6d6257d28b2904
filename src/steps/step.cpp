#include "steps/step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "steps/levels.hpp"

namespace pixweld {
namespace {

// Steps compute in float32, so a parameter must survive the conversion.
bool fits_float32(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }
/// Whether both `value` and its reciprocal are finite in float32.
bool has_reciprocal(double value) {
    return fits_float32(value) && std::abs(value) >= std::numeric_limits<float>::min();
}

std::vector<double> numbers_in(const Literal& value) {
    if (value.kind != Literal::Kind::list) return {value.number};
    std::vector<double> numbers;
    numbers.reserve(value.items.size());
    for (const Literal& item : value.items) numbers.push_back(item.number);
    return numbers;
}

std::string to_string(const Literal& value) {
    if (value.kind == Literal::Kind::number) return fmt::format("{}", value.number);
    if (value.kind == Literal::Kind::text) return value.text;
    std::vector<std::string> items;
    items.reserve(value.items.size());
    for (const Literal& item : value.items) items.push_back(to_string(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// Each public method throws a ParseError unless `value` is valid for the Parameter::Kind of that name.
class ArgumentCheck {
public:
    ArgumentCheck(const StepDefinition& step, const Parameter& parameter)
        : step_(step), parameter_(parameter) {}

    void number(const Literal& value) const {
        if (value.kind == Literal::Kind::text) return choice(value);
        if (value.kind != Literal::Kind::number || !parameter_.range.contains(value.number)) refuse(value);
    }

    void list(const Literal& value) const {
        sequence(value);
        for (const Literal& item : value.items) number(item);
    }

    void matrix(const Literal& value) const {
        sequence(value);
        if (value.items[0].kind == Literal::Kind::number)
            refuse(value, "a flat list: write one row as [[1, 2, 1]], and one column as [[1], [2], [1]]");
        for (const Literal& row : value.items) {
            list(row);
            if (row.items.size() != value.items[0].items.size()) {
                refuse(row, fmt::format("a row of {} after a row of {}", row.items.size(),
                                        value.items[0].items.size()));
            }
        }
    }

    void size(const Literal& value) const {
        if (value.kind != Literal::Kind::list) return number(value);
        if (value.items.size() != 2) refuse(value, fmt::format("a list of {}", value.items.size()));
        list(value);
    }

    void choice(const Literal& value) const {
        if (value.kind != Literal::Kind::text || std::ranges::count(parameter_.choices, value.text) == 0) {
            refuse(value);
        }
    }

private:
    /// Checks that `value` is a list of an allowed length, whatever its items are.
    void sequence(const Literal& value) const {
        if (value.kind != Literal::Kind::list) refuse(value);
        if (value.items.empty()) refuse(value, "an empty list");
        if (parameter_.kind == Parameter::Kind::kernel && value.items.size() > max_kernel_side) {
            refuse(value, fmt::format("a list of {}", value.items.size()));
        }
        if (value.items.size() > max_channels) {
            refuse(value, fmt::format("a list of {}: an image has at most {} channels", value.items.size(),
                                      max_channels));
        }
    }

    [[noreturn]] void refuse(const Literal& value) const {
        if (value.kind == Literal::Kind::list) refuse(value, "a list here");
        if (value.kind == Literal::Kind::text) refuse(value, fmt::format("'{:.40}'", value.text));
        const bool beyond = std::isfinite(value.number) && value.number != 0 && !has_reciprocal(value.number);
        refuse(value, to_string(value) + (beyond ? ", which is beyond the range of float32" : ""));
    }

    [[noreturn]] void refuse(const Literal& value, std::string_view found) const {
        throw ParseError{value.position, fmt::format("{}: {} must be {}, not {}", step_.name, parameter_.name,
                                                     accepts(parameter_), found)};
    }

    const StepDefinition& step_;
    const Parameter& parameter_;
};

}  // namespace

namespace ranges {
constinit const Range finite = {"", fits_float32};
constinit const Range positive = {" above 0",
                                  [](double value) { return value > 0 && has_reciprocal(value); }};
constinit const Range not_zero = {" other than 0", has_reciprocal};
constinit const Range finite_or_infinite = {
    ", inf or -inf", [](double value) { return fits_float32(value) || std::isinf(value); }};
constinit const Range channel = {" counting channels from 0", [](double value) {
                                     return value >= 0 && value < max_channels && value == std::floor(value);
                                 }};
}  // namespace ranges

const Literal& Step::argument(std::string_view name) const {
    for (std::size_t n = 0; n < arguments.size(); ++n) {
        if (definition->parameters[n].name == name) return arguments[n];
    }
    throw std::logic_error(fmt::format("{} has no parameter {}", definition->name, name));
}

std::vector<double> Step::numbers(std::string_view name) const { return numbers_in(argument(name)); }

bool Step::is_all(std::string_view name, double value) const {
    return std::ranges::all_of(numbers(name), [value](double given) { return given == value; });
}

std::vector<std::vector<double>> Step::matrix(std::string_view name) const {
    std::vector<std::vector<double>> rows;
    for (const Literal& row : argument(name).items) rows.push_back(numbers_in(row));
    return rows;
}

void check_argument(const StepDefinition& step, const Parameter& parameter, const Literal& value) {
    const ArgumentCheck check(step, parameter);
    switch (parameter.kind) {
        case Parameter::Kind::number: return check.number(value);
        case Parameter::Kind::per_channel:
            return value.kind == Literal::Kind::list ? check.list(value) : check.number(value);
        case Parameter::Kind::list: return check.list(value);
        case Parameter::Kind::matrix:
        case Parameter::Kind::kernel: return check.matrix(value);
        case Parameter::Kind::size: return check.size(value);
        case Parameter::Kind::choice: return check.choice(value);
    }
}

std::string accepts(const Parameter& parameter) {
    const std::string_view range = parameter.range.words;
    switch (parameter.kind) {
        case Parameter::Kind::number:
            return fmt::format("a number{}{}{}", range, parameter.choices.empty() ? "" : ", or ",
                               fmt::join(parameter.choices, ", "));
        case Parameter::Kind::per_channel:
            return fmt::format("a number{}, or a list with one for each colour channel", range);
        case Parameter::Kind::list: return fmt::format("a list of numbers{}", range);
        case Parameter::Kind::matrix: return "a list of equally long lists of numbers";
        case Parameter::Kind::kernel:
            return fmt::format(
                "a list of equally long lists of numbers, or the name of a text file, up to {0}x{0}",
                max_kernel_side);
        case Parameter::Kind::size:
            return fmt::format("a number{}, or a list of two: width and height", range);
        case Parameter::Kind::choice: break;
    }
    return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
}

std::string signature(const StepDefinition& step) {
    std::vector<std::string> parts;
    parts.reserve(step.parameters.size());
    for (const Parameter& parameter : step.parameters) {
        parts.push_back(fmt::format("{}{}{}", parameter.name, parameter.default_value.empty() ? "" : "=",
                                    parameter.default_value));
    }
    return fmt::format("{}({})", step.name, fmt::join(parts, ", "));
}

std::string to_string(const Step& step) {
    std::vector<std::string> parts;
    for (std::size_t n = 0; n < step.arguments.size(); ++n) {
        const Parameter& parameter = step.definition->parameters[n];
        const std::string value = to_string(step.arguments[n]);
        if (parameter.name == "units" && units_of(step) == Units::unstated) continue;
        if (parameter.is_level && units_of(step) == Units::stored && step.arguments[n].is_default() &&
            value != "0")
            continue;
        parts.push_back(parameter.default_value.empty() ? value
                                                        : fmt::format("{}={}", parameter.name, value));
    }
    return fmt::format("{}({})", step.definition->name, fmt::join(parts, ", "));
}

}  // namespace pixweld
