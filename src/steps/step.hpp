// What a step is: a schema, from which checks and help come, and its lowering to primitives.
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
    std::string text;  ///< For a list, the file that it was read from, if any.
    std::vector<Literal> items;
    std::size_t position = 0;  ///< In bytes from the start of the pipeline.
    std::size_t length = 0;    ///< Of an argument's text, with any blanks after it; 0 for a default.

    bool is_default() const { return length == 0; }
};

/// A mistake at a byte of the pipeline's text. The parser turns it into a PipelineError.
struct Mistake {
    std::size_t position;
    std::string message;
};

/// The numbers that a parameter allows.
struct Range {
    std::string_view words;  ///< Follows "a number".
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
    std::vector<std::string_view> choices = {};  ///< For a number, words that may stand in its place.
    bool is_level = false;                       ///< See `level`.
    bool (*is_used)(const Step&) = nullptr;      ///< Null where the step always uses it.
};

/// Marks a parameter as a level: a sample's value, or a difference of two. The step then takes `units`, and
/// its `lower` and `effect` get the level as a fraction of white, however it was written.
inline Parameter level(Parameter parameter) {
    parameter.is_level = true;
    return parameter;
}

/// The values that are worth trying for a number, for the preview's controls. Others may be allowed too.
struct Slider {
    enum class Side { none, width, height };

    std::string_view parameter;
    double low = 0;
    double high = 0;
    double step = 0;
    Side side = Side::none;                       ///< If set, `high` is in multiples of the input's.
    std::vector<std::string_view> excludes = {};  ///< Parameters that cannot be given along with this one.
    std::string_view less = {};                   ///< A parameter whose value is taken off the high end.
    std::vector<double> stops = {};               ///< In place of a range.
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
    bool is_tone = false;  ///< It is defined on light, so CMYK must reach it as RGB.
    bool picks_channels = false;

    // For a step that takes values from one encoding to another, such as from "srgb" to "linear".
    std::string from_encoding = {};
    std::string to_encoding = {};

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
    /// Null for a step that always remaps tones, which is the safe guess for metadata.
    StepEffect (*effect)(const Step&, const StepInput&) = nullptr;
    /// Checks that involve more than one parameter. Throws a Mistake.
    void (*check)(const Step&) = nullptr;
    /// For a step that changes the size or moves pixels: how, whatever the format.
    std::vector<Resample> (*resamples)(const Step&) = nullptr;
    /// The results are on a scale of the step's own, so a change of type after it has only one meaning.
    bool sets_range = false;
    /// The type of the pipeline's result, unless the caller or the output's format decides.
    std::optional<SampleType> result_type = std::nullopt;
};

/// A step of a pipeline, with a checked argument for each of its parameters.
struct Step {
    const StepDefinition* definition = nullptr;
    std::vector<Literal> arguments;
    std::size_t position = 0;  ///< Of its text, in bytes.
    std::size_t length = 0;
    bool is_added = false;  ///< Not by the user, but for a file: to set it upright, for instance.

    const Literal& argument(std::string_view name) const;
    double number(std::string_view name) const { return argument(name).number; }
    const std::string& choice(std::string_view name) const { return argument(name).text; }
    /// A lone number gives a list of one.
    std::vector<double> numbers(std::string_view name) const;
    /// Whether the number, or every number of the list, is `value`.
    bool is_all(std::string_view name, double value) const;
    std::vector<std::vector<double>> matrix(std::string_view name) const;
};

/// Throws a Mistake unless `value` suits `parameter`.
void check_argument(const StepDefinition& step, const Parameter& parameter, const Literal& value);

/// What `parameter` accepts, in words.
std::string accepts(const Parameter& parameter);

std::string signature(const StepDefinition& step);

/// With every default spelled out, but for `units` and for a level that stored units would change.
std::string to_string(const Step& step);

}  // namespace pixweld
