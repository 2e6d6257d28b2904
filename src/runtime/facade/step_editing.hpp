// What an interactive editor of pipelines needs beyond the public StepInfo: a parser that is safe for text
// from an untrusted source, the text and the input size of each step, and the ranges of sliders.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pixweld/pipeline.hpp"
#include "steps/step.hpp"

namespace pixweld {

/// A parser that opens no files after its construction, and limits the size of a pipeline. Several threads
/// may use it at once.
class RestrictedParser {
public:
    struct Limits {
        std::size_t steps;
        std::size_t kernel_weights;  ///< The total, over all steps, of weights that come from files.
    };

    /// Reads the kernel files that `trusted_text` names, which are the only ones that later texts may name.
    /// Throws a PipelineError.
    RestrictedParser(std::string_view trusted_text, Limits limits);

    /// Throws a PipelineError.
    Pipeline parse(std::string_view text) const;

private:
    Limits limits_;
    std::map<std::string, Literal> kernels_;  ///< Keyed by the file's name as it was written.
};

/// One step as the user typed it. The string views point into the pipeline's text or into static data.
struct StepOutline {
    std::string_view name;
    std::string_view text;
    std::vector<std::string_view> arguments;  ///< One for each parameter; empty where it has its default.
    std::optional<Size> input_size;           ///< Unset if unknown, as it is after a step with an error.
    std::string error;                        ///< Why the step does not suit that size, if it does not.
};

/// `pipeline` must have been parsed from `text`. `size` is that of the input image, if known.
std::vector<StepOutline> outline_steps(const Pipeline& pipeline, std::string_view text,
                                       std::optional<Size> size);

/// The slider for a parameter of a step that exists, or null if it has none.
const Slider* find_slider(std::string_view step, std::string_view parameter);

/// Whether any step resizes, crops, flips or rotates the image.
bool changes_geometry(const Pipeline& pipeline);

}  // namespace pixweld
