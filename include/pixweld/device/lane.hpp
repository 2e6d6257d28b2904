// The basic floating-point operations on one value, and the arithmetic (arithmetic/*.inl) that is built on
// them.
//
// `Lane` is the type that this arithmetic computes with. Here it is one float. The CPU backend defines the
// same names for a SIMD vector, with one sample in each vector lane. (In the engines, a lower-case "lane" is
// a thread of a warp: see engines/common/strip.hpp.)
//
// Every operation has exactly one correct result, which is why all devices write the same bytes. The rounding
// intrinsics are spelled out so that this holds whatever the compiler's options for contraction are.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

using Lane = float;
using Bits = Word;  ///< The bit pattern of a Lane.
using Mask = bool;  ///< The result of comparing two Lanes.

#if defined(__CUDACC__)
PIXWELD_DEVICE Lane add(Lane a, Lane b) { return __fadd_rn(a, b); }
PIXWELD_DEVICE Lane subtract(Lane a, Lane b) { return __fsub_rn(a, b); }
PIXWELD_DEVICE Lane multiply(Lane a, Lane b) { return __fmul_rn(a, b); }
PIXWELD_DEVICE Lane divide(Lane a, Lane b) { return __fdiv_rn(a, b); }
PIXWELD_DEVICE Lane multiply_add(Lane a, Lane b, Lane c) { return __fmaf_rn(a, b, c); }
PIXWELD_DEVICE Lane square_root(Lane x) { return __fsqrt_rn(x); }
PIXWELD_DEVICE Bits bits_of(Lane x) { return __float_as_uint(x); }
PIXWELD_DEVICE Lane from_bits(Bits bits) { return __uint_as_float(bits); }
/// Cheap clamps. A NaN gives `bound`, and a zero may come out with either sign.
PIXWELD_DEVICE Lane at_least(Lane x, Lane bound) { return fmaxf(x, bound); }
PIXWELD_DEVICE Lane at_most(Lane x, Lane bound) { return fminf(x, bound); }
PIXWELD_DEVICE Lane saturate(Lane x) { return __saturatef(x); }
/// `divide` without its branch for extreme exponents, so that several divisions can overlap. The result is
/// the same if both magnitudes are between 2^-60 and 2^60. For a smaller `a` it may be off by one rounding.
PIXWELD_DEVICE Lane divide_moderate(Lane a, Lane b) {
    Lane estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(b));
    const Lane inverse = multiply_add(estimate, multiply_add(-b, estimate, 1.0F), estimate);
    const Lane quotient = multiply(a, inverse);
    return multiply_add(inverse, multiply_add(-b, quotient, a), quotient);
}
#else
PIXWELD_DEVICE Lane add(Lane a, Lane b) { return a + b; }
PIXWELD_DEVICE Lane subtract(Lane a, Lane b) { return a - b; }
PIXWELD_DEVICE Lane multiply(Lane a, Lane b) { return a * b; }
PIXWELD_DEVICE Lane divide(Lane a, Lane b) { return a / b; }
PIXWELD_DEVICE Lane multiply_add(Lane a, Lane b, Lane c) { return __builtin_fmaf(a, b, c); }
PIXWELD_DEVICE Lane square_root(Lane x) { return __builtin_sqrtf(x); }
PIXWELD_DEVICE Bits bits_of(Lane x) { return __builtin_bit_cast(Bits, x); }
PIXWELD_DEVICE Lane from_bits(Bits bits) { return __builtin_bit_cast(Lane, bits); }
PIXWELD_DEVICE Lane at_least(Lane x, Lane bound) { return x > bound ? x : bound; }
PIXWELD_DEVICE Lane at_most(Lane x, Lane bound) { return x < bound ? x : bound; }
PIXWELD_DEVICE Lane saturate(Lane x) { return at_most(at_least(x, 0.0F), 1.0F); }
PIXWELD_DEVICE Lane divide_moderate(Lane a, Lane b) { return a / b; }
#endif

PIXWELD_DEVICE Lane negate(Lane x) { return -x; }
PIXWELD_DEVICE Mask less(Lane a, Lane b) { return a < b; }
PIXWELD_DEVICE Mask equal(Lane a, Lane b) { return a == b; }
PIXWELD_DEVICE Mask is_nan(Lane x) { return x != x; }
/// A selection without a branch. Both alternatives are always computed.
PIXWELD_DEVICE Lane choose(Mask mask, Lane yes, Lane no) { return mask ? yes : no; }

template <int Count>
PIXWELD_DEVICE Bits shift_left(Bits bits) {
    return bits << Count;
}
template <int Count>
PIXWELD_DEVICE Bits shift_right(Bits bits) {
    return bits >> Count;
}

}  // namespace pixweld::device

#include "pixweld/device/arithmetic/alpha_mode.hpp"

namespace pixweld::device {
#include "pixweld/device/arithmetic/all.inl"
}  // namespace pixweld::device
