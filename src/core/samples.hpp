// Converts samples of any type to doubles and back, for host code that does not need the backends' speed.
#pragma once

#include <cstddef>
#include <span>

#include "pixweld/format.hpp"

namespace pixweld {

/// Reads `numbers.size()` samples.
void load_samples(SampleType type, const std::byte* samples, std::span<double> numbers);

/// Rounds ties to even and clips, as the backends do. NaN becomes 0 in integers.
void store_samples(SampleType type, std::span<const double> numbers, std::byte* samples);

}  // namespace pixweld
