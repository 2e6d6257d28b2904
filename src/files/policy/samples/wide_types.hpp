// Keeps the numbers of u32, i32 and f64 out of float32 wherever the steps compute nothing.
#pragma once

#include <optional>

#include "files/policy/samples/stages.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

/// Whether each sample of the result is one of the input or a border's fill, as under copies and ranks.
/// Throws a UsageError if the steps do not suit the image.
bool picks_samples(const Pipeline& pipeline, const Format& source, Size size);

/// The closing stage that takes such a result to `target`, if that keeps the numbers in another wide type or
/// with another nodata value. The backends would do so through float32.
std::optional<PixelStage> wide_conversion_stage(const Pipeline& pipeline, const Format& source,
                                                const Format& target, Size size);

}  // namespace pixweld
