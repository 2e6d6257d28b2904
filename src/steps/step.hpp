// The schema of a step (StepDefinition), and a step with its arguments (Step).
//
// The parser's checks, the help text, Python's functions and the preview's controls are all derived from the
// schema.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pixweld/format.hpp"
#include "steps/value_effect.hpp"

namespace pixweld {

class Builder;
struct Resample;
struct Step;

inline constexpr std::size_t max_kernel_side = 255;

/// An argument as it was written.
struct Literal {
    enum class Kind { number, text, list };

    Kind kind = Kind::number;
    double number = 0;
    std::string text;  ///< A word or a string. For a list, the file that it was read from, if any.
    std::vector<Literal> items;
    std::size_t position = 0;  ///< Where it starts in the pipeline's text, in bytes.
    std::size_t length = 0;    ///< The bytes of its text, with any blanks after it. 0 for a default.

    bool is_default() const { return length == 0; }
};

/// An error at one byte of the pipeline's text. The parser turns it into a PipelineError.
struct ParseError {
    std::size_t position;
    std::string message;
};

/// The numbers that a parameter allows.
struct Range {
    std::string_view words;  ///< The range in words, to follow "a number" in a message.
    bool (*contains)(double);
};

namespace ranges {
extern const Range finite;
extern const Range positive;
extern const Range not_zero;
extern const Range finite_or_infinite;
extern const Range channel;
}  // namespace ranges

struct Parameter {
    enum class Kind {
        number,
        per_channel,  ///< A number, or a list with one for each colour channel.
        list,
        matrix,
        kernel,  ///< A matrix, or the name of a text file, which the parser replaces by its numbers.
        size,    ///< A number, or a width and a height.
        choice,
    };

    std::string_view name;
    Kind kind = Kind::number;
    std::string_view help;
    std::string_view default_value = {};  ///< Empty where a value is required.
    Range range = ranges::finite;
    /// The allowed words. A number may have some too, such as "auto".
    std::vector<std::string_view> choices = {};
    bool is_level = false;  ///< See `level`.
    /// Whether other arguments make the step use this one. Null for always.
    bool (*is_used)(const Step&) = nullptr;
};

/// Marks a parameter as a level: a sample value, or a difference of two. The step then takes `units`, and its
/// `lower` and `effect` get the level as a fraction of white, however it was written.
inline Parameter level(Parameter parameter) {
    parameter.is_level = true;
    return parameter;
}

/// The range of the preview's control for a number. The parameter may allow other values too.
struct Slider {
    enum class Side { none, width, height };

    std::string_view parameter;
    double low = 0;
    double high = 0;
    double step = 0;
    Side side = Side::none;                       ///< If set, `high` is a multiple of that side of the input.
    std::vector<std::string_view> excludes = {};  ///< Parameters that cannot be given along with this one.
    std::string_view reduced_by = {};             ///< A parameter whose value is subtracted from `high`.
    std::vector<double> stops = {};               ///< The only values to offer, in place of a range.
};

/// The image that reaches a step.
struct StepInput {
    std::int64_t width;
    std::int64_t height;
    int channels;
    int colors;  ///< The channels other than alpha.
};

/// What a step does to the meaning of values, given its arguments and its input.
struct StepEffect {
    ValueEffect values = ValueEffect::copies;
    bool is_tone = false;  ///< Whether the step is defined on light, so that CMYK must reach it as RGB.
    bool picks_channels = false;

    // Set by a step that converts from one encoding to another, such as from "srgb" to "linear".
    std::string from_encoding = {};
    std::string to_encoding = {};

    /// The effect of a pointwise change of colour. It counts as a tone unless it only copies.
    static StepEffect tone(ValueEffect values) { return {values, values != ValueEffect::copies}; }
    /// The effect of a filter whose weights sum to 1, or that picks by rank.
    static StepEffect filter(bool changes) { return {changes ? ValueEffect::keeps : ValueEffect::copies}; }
};

struct StepDefinition {
    std::string_view name;
    std::string_view help;
    std::string_view example;
    std::vector<Parameter> parameters;
    std::vector<Slider> sliders = {};
    void (*lower)(const Step&, Builder&);
    /// The step's effect on the meaning of values. Null means that it remaps them, which is the safe guess
    /// for metadata.
    StepEffect (*effect)(const Step&, const StepInput&) = nullptr;
    /// Checks that involve more than one parameter. Throws a ParseError.
    void (*check)(const Step&) = nullptr;
    /// The resamples of a step that changes the size or moves pixels. They do not depend on the format.
    std::vector<Resample> (*resamples)(const Step&) = nullptr;
    /// Whether the results are on a scale of the step's own, as after `threshold`. A later change of type is
    /// then not ambiguous.
    bool sets_range = false;
    /// The type of the pipeline's result, unless the caller or the output's format decides.
    std::optional<SampleType> result_type = std::nullopt;
};

/// A step of a pipeline, with a checked argument for each of its parameters.
struct Step {
    const StepDefinition* definition = nullptr;
    std::vector<Literal> arguments;
    std::size_t position = 0;  ///< Where its text starts in the pipeline, in bytes.
    std::size_t length = 0;
    bool is_added = false;  ///< Whether pixweld added the step, as it does to apply a file's orientation.

    const Literal& argument(std::string_view name) const;
    double number(std::string_view name) const { return argument(name).number; }
    const std::string& choice(std::string_view name) const { return argument(name).text; }
    /// The numbers of a list. A single number gives a list of one.
    std::vector<double> numbers(std::string_view name) const;
    /// Whether the number, or every number of the list, is `value`.
    bool is_all(std::string_view name, double value) const;
    std::vector<std::vector<double>> matrix(std::string_view name) const;
};

/// Throws a ParseError unless `value` suits `parameter`.
void check_argument(const StepDefinition& step, const Parameter& parameter, const Literal& value);

/// What `parameter` accepts, in words.
std::string accepts(const Parameter& parameter);

/// The step's name with its parameters and their defaults, as in `sharpen(amount=1, ...)`.
std::string signature(const StepDefinition& step);

/// The step as pipeline text, with its defaults written out. Left out are unstated `units`, and a default
/// level whose meaning stored units would change.
std::string to_string(const Step& step);

}  // namespace pixweld
