// Runs of samples of any type as doubles and back, for host code that needs no speed of the backends.
#pragma once

#include <cstddef>
#include <span>

#include "pixweld/format.hpp"

namespace pixweld {

/// Fills `numbers` from as many samples.
void load_samples(SampleType type, const std::byte* samples, std::span<double> numbers);

/// Rounds ties to even and clips, as the backends do. NaN becomes 0 in integers.
void store_samples(SampleType type, std::span<const double> numbers, std::byte* samples);

}  // namespace pixweld
