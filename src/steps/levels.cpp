#include "steps/levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/formats.hpp"
#include "lower/value_bounds.hpp"
#include "pixweld/error.hpp"
#include "steps/lowering.hpp"

namespace pixweld {
namespace {

/// A level up to this is always taken for a fraction of white.
constexpr double largest_plain_fraction = 2;

struct NamedLevel {
    std::string_view name;
    double value = 0;
};

/// The finite level of the largest magnitude among those that the step uses.
NamedLevel largest_level(const Step& step) {
    NamedLevel largest;
    for (const Parameter& parameter : step.definition->parameters) {
        if (!parameter.is_level || (parameter.is_used != nullptr && !parameter.is_used(step))) continue;
        for (const double value : step.numbers(parameter.name)) {
            if (std::isfinite(value) && std::abs(value) > std::abs(largest.value))
                largest = {parameter.name, value};
        }
    }
    return largest;
}

bool has_suspicious_level(const Step& step) {
    return units_of(step) == Units::unstated && std::abs(largest_level(step).value) > largest_plain_fraction;
}

/// A short decimal for `level / white`. It is rounded upward, so that a threshold at it still gives 0 for the
/// stored value `level`.
std::string fraction_text(double level, double white) {
    const double fraction = level / white;
    if (fraction == 0 || std::isinf(fraction)) return fmt::to_string(fraction);
    const double tolerance = std::min(0.02, std::abs(level) / 2000) / white;
    const double exponent = std::floor(std::log10(std::abs(fraction)));
    for (int digits = 1; digits < 12; ++digits) {
        const double unit = std::pow(10, exponent + 1 - digits);
        const double rounded = std::ceil(fraction / unit * (1 - std::copysign(1e-14, fraction))) * unit;
        if (rounded - fraction <= tolerance) return fmt::format("{:.12g}", rounded);
    }
    return fmt::to_string(fraction);
}

using NumberSpelling = std::function<std::string(double)>;

std::string number_text(double number) { return fmt::to_string(number); }

std::string argument_text(const Literal& value, const NumberSpelling& spell) {
    // A list that was read from a file is shown by the file's name.
    if (!value.text.empty())
        return fmt::format("{0}{1}{0}", value.text.find('\'') == value.text.npos ? '\'' : '"', value.text);
    if (value.kind == Literal::Kind::number) return spell(value.number);
    std::vector<std::string> items;
    items.reserve(value.items.size());
    for (const Literal& item : value.items) items.push_back(argument_text(item, spell));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// The step as a call that is valid both as pipeline text and as Python. Arguments that equal their defaults
/// are left out.
std::string call_text(const Step& step, const NumberSpelling& spell_level, std::string_view units) {
    constexpr std::size_t longest_kernel = 200;
    const std::vector<Parameter>& parameters = step.definition->parameters;
    std::vector<std::string> parts;
    for (std::size_t n = 0; n < parameters.size(); ++n) {
        const Parameter& parameter = parameters[n];
        const Literal& argument = step.arguments[n];
        std::string value = argument_text(argument, parameter.is_level ? spell_level : number_text);
        if (parameter.kind == Parameter::Kind::kernel && value.size() > longest_kernel)
            value = parameter.name;
        const bool is_required = parameter.default_value.empty();
        const bool is_leading_level = parameter.is_level && parameters[0].is_level && parts.size() == n;
        const bool repeats_default =
            !is_required && !is_leading_level &&
            (value == parameter.default_value || argument.text == parameter.default_value);
        if (argument.is_default() || repeats_default) continue;
        parts.push_back(is_required || is_leading_level ? value
                                                        : fmt::format("{}={}", parameter.name, value));
    }
    if (!units.empty()) parts.push_back(fmt::format("units='{}'", units));
    return fmt::format("{}({})", step.definition->name, fmt::join(parts, ", "));
}

/// Advice for a level after a step such as `normalize`, where the user is unlikely to mean the input's stored
/// values.
std::string advice_on_new_scale(const Step& step, const Step& scaling) {
    const NamedLevel level = largest_level(step);
    return fmt::format(
        "{}={} is far beyond the values that reach it from {}. If you mean it on that step's scale, write "
        "{}. To divide it by the input's white, write {}",
        level.name, level.value, scaling.definition->name, call_text(step, number_text, "fraction"),
        call_text(step, number_text, "stored"));
}

/// Advice for a level that looks like a stored value. `limit` is the largest fraction that would be accepted
/// without `units`.
std::string level_advice(const Step& step, double white, double limit) {
    const NamedLevel level = largest_level(step);
    const auto as_fraction = [white](double number) { return fraction_text(number, white); };
    return fmt::format(
        "{}={} is far beyond the values that reach it, as levels are fractions of white unless "
        "units=stored is given. For the image's own numbers, where white is {}, write {} or {}. If you mean "
        "{} times white, "
        "write {}",
        level.name, level.value, white, call_text(step, number_text, "stored"),
        call_text(step, as_fraction, std::abs(level.value) / white > limit ? "fraction" : ""), level.value,
        call_text(step, number_text, "fraction"));
}

void divide_level(Literal& level, double white) {
    // A whole number is first rounded to float32, as a sample of that value is, so that the two compare equal
    // at every type.
    const bool is_whole_number = level.number == std::floor(level.number);
    level.number = (is_whole_number ? static_cast<float>(level.number) : level.number) / white;
    for (Literal& item : level.items) divide_level(item, white);
}

}  // namespace

Parameter units_parameter() {
    return {.name = "units",
            .kind = Parameter::Kind::choice,
            .help =
                "the units of the levels: in a fraction white is 1, and stored means the input's stored "
                "values; auto is "
                "fraction, but refuses a level far beyond the range of an integer image",
            .default_value = "auto",
            .choices = {"auto", "fraction", "stored"}};
}

void add_units(StepDefinition& step) {
    if (std::ranges::any_of(step.parameters, &Parameter::is_level) &&
        std::ranges::count(step.parameters, "units", &Parameter::name) == 0)
        step.parameters.push_back(units_parameter());
}

Units units_of(const Step& step) {
    if (std::ranges::none_of(step.definition->parameters, &Parameter::is_level)) return Units::unstated;
    const std::string& name = step.choice("units");
    return name == "stored" ? Units::stored : name == "fraction" ? Units::fraction : Units::unstated;
}

Step with_levels_as_fractions(Step step, double white) {
    if (units_of(step) != Units::stored) return step;
    for (std::size_t n = 0; n < step.arguments.size(); ++n) {
        const Parameter& parameter = step.definition->parameters[n];
        Literal& argument = step.arguments[n];
        if (parameter.name == "fill") {
            // The fill is not rounded to float32, as exact rank filters use all of its digits.
            argument.number /= white;
        } else if (parameter.is_level && !argument.is_default()) {
            divide_level(argument, white);
        }
        if (parameter.name == "units") argument.text = "fraction";
    }
    return step;
}

void check_levels(std::span<const Step> steps, const Format& input, std::optional<double> highest) {
    if (is_float(input.type) || std::ranges::none_of(steps, has_suspicious_level)) return;

    // Nodata and premultiplied alpha change how steps are lowered, but not the values of valid colours. So
    // the bounds are found without them.
    Format plain = input;
    plain.nodata.reset();
    if (plain.alpha == Alpha::premultiplied) plain.alpha = Alpha::straight;
    Builder image(plain, {});
    const double top = highest.value_or(highest_stored_value(input));
    ValueBounds bounds(input.channels, is_signed_integer(input.type) ? -top - 1 : 0, top);
    const Step* scaling = nullptr;
    for (std::size_t n = 0; n < steps.size(); ++n) {
        const Step& step = steps[n];
        if (has_suspicious_level(step)) {
            const double limit =
                std::max(largest_plain_fraction, 2 * bounds.largest_magnitude(image.graph()) / image.white());
            // The bounds come from weights in float32, so a level right at the limit needs some slack.
            if (std::abs(largest_level(step).value) > limit * (1 + 1e-5)) {
                throw step_error(steps, n,
                                 scaling != nullptr ? advice_on_new_scale(step, *scaling)
                                                    : level_advice(step, image.white(), limit));
            }
        }
        if (step.definition->result_type) scaling = &step;
        lower(step, image);
    }
}

}  // namespace pixweld
