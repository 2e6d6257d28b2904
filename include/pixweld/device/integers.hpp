// Integer helpers for sizes and positions, for device code and the host alike. They replace <algorithm>,
// which NVRTC must not see (see intrinsics.hpp). None of them checks for overflow.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

inline constexpr int warp_size = 32;

PIXWELD_CONSTEXPR int smaller(int a, int b) { return a < b ? a : b; }
PIXWELD_CONSTEXPR int larger(int a, int b) { return a < b ? b : a; }

PIXWELD_CONSTEXPR int next_multiple(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// Divides by a positive `divisor`, rounding towards minus infinity.
PIXWELD_CONSTEXPR int divide_down(int value, int divisor) {
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

/// Rounds a number of floats up to a multiple of 16 bytes. Groups of constants start at such multiples, so
/// that weights can be loaded four at a time.
PIXWELD_CONSTEXPR int padded(int count) { return next_multiple(count, 4); }

}  // namespace pixweld::device
