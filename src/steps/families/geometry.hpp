// The variant of `resize` for frames with subsampled chroma, whose sides should be even.
#pragma once

#include "steps/step.hpp"

namespace pixweld {

/// Makes a `resize` round the sides that it derives to even numbers. Other steps are returned as they are.
Step with_even_sides(Step step);

}  // namespace pixweld
