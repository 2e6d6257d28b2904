// The form of the geometry steps that subsampled frames get.
#pragma once

#include "steps/step.hpp"

namespace pixweld {

/// A `resize` then rounds the sides that it derives to even numbers. Other steps stay as they are.
Step with_even_sides(Step step);

}  // namespace pixweld
