// The headers of this folder work out, on the host, the constants that kernels are given. Pipelines and the
// kernel library both take theirs from here, which is why the two write the same bytes.
#pragma once

#include <limits>

#include "pixweld/error.hpp"

namespace pixweld::values {

/// Throws a UsageError if float32 cannot hold `value`.
constexpr float narrow(double value) {
    const double size = value < 0 ? -value : value;
    if (size > std::numeric_limits<float>::max() && size < std::numeric_limits<double>::infinity()) {
        throw UsageError("a parameter is beyond the range of float32 once it is scaled to the sample type");
    }
    return static_cast<float>(value);
}

/// A constant of a tone function, given with white at 1. For `unit` see arithmetic/tone.inl.
constexpr float in_codes(double value, char unit, double white) {
    return narrow(unit == '*' ? value * white : unit == '/' ? value / white : value);
}

/// Whether one white becomes another by `Divide`. A division by 255 or 257 is exact to the last bit, which a
/// multiplication by its reciprocal is not.
constexpr bool divides_exactly(double from, double to) { return from / to == static_cast<float>(from / to); }

/// The factor for the other whites. One that is rounded downward would fall short of a white of 32 bits.
constexpr float gain_between(double from, double to) {
    const auto gain = static_cast<float>(to / from);
    return to > 0x1p24 && gain * static_cast<float>(from) < to ? gain * (1 + 0x1p-23F) : gain;
}

}  // namespace pixweld::values
