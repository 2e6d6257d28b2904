// Keeps u32, i32 and f64 samples exact, by avoiding float32 whenever the steps do no arithmetic.
#pragma once

#include <optional>

#include "files/policy/samples/converters.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

/// Whether every sample of the result is an input sample or a border's fill value, as with copying steps and
/// rank filters. Throws a UsageError if the steps do not suit the image.
bool picks_samples(const Pipeline& pipeline, const Format& source, Size size);

/// The output converter that turns such a result into `target` exactly, where `target` keeps the values but
/// has another wide type or another nodata value. The backends would make that change through float32. Unset
/// in all other cases.
std::optional<PixelConverter> wide_type_converter(const Pipeline& pipeline, const Format& source,
                                                  const Format& target, Size size);

}  // namespace pixweld
