// From steps to a plan.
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

/// Names the step at `index` by its number in the user's text.
UsageError step_error(std::span<const Step> steps, std::size_t index, std::string_view message);

/// Appends one step, in whichever units it has its levels.
void lower(const Step& step, Builder& image);

/// The type that the steps give where nothing else decides. Unset for that of the input.
std::optional<SampleType> result_type_of(std::span<const Step> steps);

/// The format that holds the lowered `image` in that type.
Format result_format_of(std::span<const Step> steps, const Builder& image);

/// All that the steps do to the size and to the places of pixels, in order.
std::vector<Resample> resamples_of(std::span<const Step> steps);

}  // namespace pixweld
