// Pipelines as the page sends them, and steps as it builds its controls from them.
#pragma once

#include <map>
#include <string>

#include "pixweld/pipeline.hpp"
#include "preview/response_body.hpp"
#include "steps/step.hpp"

namespace pixweld::cli {

class PageParser {
public:
    /// Reads the kernel files of the command line's pipeline. They are all that a page can name. Throws a
    /// PipelineError.
    explicit PageParser(std::string_view first_text);

    /// Opens no file. Throws a PipelineError.
    Pipeline parse(std::string_view text) const;

private:
    std::map<std::string, Literal> kernels_;  ///< By their names as they were written.
};

/// Every step's schema, with its sliders.
Json describe_steps();

/// For each step of `pipeline`: its name, and its text and its arguments as `text` has them. Given the `size`
/// of an image, also that of each step's input, or why the step does not suit it.
Json outline_of(const Pipeline& pipeline, std::string_view text, std::optional<Size> size);

}  // namespace pixweld::cli
