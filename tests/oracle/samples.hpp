// Converts stored samples to and from float64, by the definitions of their types.
#pragma once

#include <cstddef>

#include "pixweld/format.hpp"

namespace oracle {

bool is_float(pixweld::SampleType type);

/// The stored value that means 1.
double white(pixweld::SampleType type);

/// The lowest value of an integer type.
double lowest(pixweld::SampleType type);

/// Returns the stored value, which is not divided by white.
double read_sample(const std::byte* address, pixweld::SampleType type);

/// `value` must be in the type's range. It is truncated towards zero to what the type can hold.
void write_sample(std::byte* address, pixweld::SampleType type, double value);

}  // namespace oracle
