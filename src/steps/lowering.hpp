// Lowers a list of steps to a graph of primitives. Builder::finish then makes a Plan of it.
#pragma once

#include <optional>
#include <span>

#include "lower/builder.hpp"
#include "pixweld/error.hpp"
#include "steps/step.hpp"

namespace pixweld {

/// Lowers `steps` for images of format `input`. Throws a UsageError if they do not suit its channels, or if
/// their levels do not suit its type. `for_yuv` says that the result will be stored as YUV.
Builder lower(std::span<const Step> steps, const Format& input, const TwoPassResizes& two_pass_resizes = {},
              bool for_yuv = false);

/// An error that names the step at `index` by its number in the user's text.
UsageError step_error(std::span<const Step> steps, std::size_t index, std::string_view message);

/// Appends one step to `image`, whatever the units of its levels.
void lower(const Step& step, Builder& image);

/// The sample type that the steps ask for, if neither the caller nor the output decides. Unset for the
/// input's type.
std::optional<SampleType> result_type_of(std::span<const Step> steps);

/// The format that holds the lowered `image` in the type of `result_type_of`.
Format result_format_of(std::span<const Step> steps, const Builder& image);

/// The resamples of all steps, in order. They give the result's size without lowering.
std::vector<Resample> resamples_of(std::span<const Step> steps);

}  // namespace pixweld
