// Conversion of parameters to the float32 constants that kernels take.
//
// The headers of this folder run on the host. Pipelines and the kernel library both take their constants from
// them, which is why the two write the same bytes.
#pragma once

#include <limits>

#include "pixweld/error.hpp"

namespace pixweld::values {

/// Rounds to float32. Throws a UsageError if a finite `value` is too large for it.
constexpr float narrow(double value) {
    const double size = value < 0 ? -value : value;
    if (size > std::numeric_limits<float>::max() && size < std::numeric_limits<double>::infinity()) {
        throw UsageError("a parameter is beyond the range of float32 once it is scaled to the sample type");
    }
    return static_cast<float>(value);
}

/// Converts a tone function's constant, given with white at 1, to code values. For `unit` see
/// arithmetic/tone.inl.
constexpr float in_code_values(double value, char unit, double white) {
    return narrow(unit == '*' ? value * white : unit == '/' ? value / white : value);
}

/// Whether samples are rescaled from one white to another with `Divide`. A division by 255 or 257 is
/// correctly rounded, and a multiplication by its reciprocal is not.
constexpr bool divides_exactly(double from, double to) { return from / to == static_cast<float>(from / to); }

/// The factor that rescales between all other whites. For a 32-bit white it is rounded up where rounding down
/// would make white fall short.
constexpr float gain_between(double from, double to) {
    const auto gain = static_cast<float>(to / from);
    return to > 0x1p24 && gain * static_cast<float>(from) < to ? gain * (1 + 0x1p-23F) : gain;
}

}  // namespace pixweld::values
