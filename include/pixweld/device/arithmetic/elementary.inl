// Signs, minima and maxima, logarithms and powers. pixweld has its own, because no two maths libraries agree
// in every bit.

inline constexpr Word sign_bit = 0x80000000;
inline constexpr Word infinity_bits = 0x7f800000;

/// Adding this to a value whose magnitude is under 2^22 rounds the value to an integer, ties to even, and
/// leaves that integer in the low bits of the sum. It is 1.5 * 2^23.
inline constexpr float rounding_bias = 12582912.0F;
inline constexpr Word rounding_bias_bits = 0x4b400000;

PIXWELD_DEVICE Lane infinity() { return from_bits(infinity_bits); }
PIXWELD_DEVICE Lane magnitude(Lane x) { return from_bits(bits_of(x) & ~sign_bit); }

/// `magnitude` for callers that do not need a NaN's bits preserved. On a GPU it costs no instruction.
PIXWELD_DEVICE Lane fast_magnitude(Lane x) {
#if defined(__CUDACC__)
    return fabsf(x);
#else
    return magnitude(x);
#endif
}

/// `value`, negated where `source` has its sign bit set.
PIXWELD_DEVICE Lane times_sign_of(Lane value, Lane source) {
    return from_bits(bits_of(value) ^ (bits_of(source) & sign_bit));
}

/// The larger value, with -0 below +0. It is NaN if `x` is.
PIXWELD_DEVICE Lane maximum(Lane x, Lane bound) {
    return choose(equal(x, bound), from_bits(bits_of(x) & bits_of(bound)), choose(less(x, bound), bound, x));
}

/// The smaller value, with -0 below +0. It is NaN if `x` is.
PIXWELD_DEVICE Lane minimum(Lane x, Lane bound) {
    return choose(equal(x, bound), from_bits(bits_of(x) | bits_of(bound)), choose(less(bound, x), bound, x));
}

/// log2(1 + x) for x from sqrt(1/2) - 1 to sqrt(2) - 1. A minimax fit, relative error 5e-8.
PIXWELD_DEVICE Lane log2_near_one(Lane x) {
    Lane sum = multiply_add(0.125836894F, x, -0.207269683F);
    sum = multiply_add(sum, x, 0.215715617F);
    sum = multiply_add(sum, x, -0.238944829F);
    sum = multiply_add(sum, x, 0.287916243F);
    sum = multiply_add(sum, x, -0.360703677F);
    sum = multiply_add(sum, x, 0.480910629F);
    sum = multiply_add(sum, x, -0.721347332F);
    return multiply(multiply_add(sum, x, 1.44269502F), x);
}

/// 2^x - 1 for x from -1/2 to 1/2. A minimax fit, relative error 3e-8.
PIXWELD_DEVICE Lane exp2_minus_one(Lane x) {
    Lane sum = multiply_add(0.000154035122F, x, 0.00133907353F);
    sum = multiply_add(sum, x, 0.00961823761F);
    sum = multiply_add(sum, x, 0.0555035733F);
    sum = multiply_add(sum, x, 0.240226492F);
    return multiply(multiply_add(sum, x, 0.693147182F), x);
}

/// A base-2 logarithm in two parts, so that a large whole part does not swallow the fraction's digits.
struct Logarithm {
    Lane whole;
    Lane fraction;
};

/// log2(x), for positive and finite x, including subnormals.
PIXWELD_DEVICE Logarithm logarithm(Lane x) {
    // The bits of 1 and of sqrt(1/2).
    constexpr Word one = 0x3f800000;
    constexpr Word root_half = 0x3f3504f3;
    const Mask subnormal = less(x, 0x1p-126F);
    // The offset makes the exponent step at sqrt(2), which centres the mantissa on 1.
    const Bits bits = bits_of(choose(subnormal, multiply(x, 0x1p24F), x)) + (one - root_half);
    const Lane mantissa = from_bits((bits & 0x007fffffU) + root_half);
    const Lane exponent = from_bits(shift_right<23>(bits) + rounding_bias_bits);
    // 127 is the exponent's bias. For a subnormal, 151 also undoes the scaling by 2^24.
    return {subtract(exponent, choose(subnormal, rounding_bias + 151, rounding_bias + 127)),
            log2_near_one(subtract(mantissa, 1.0F))};
}

/// 2^(factor * (whole + fraction)), which underflows and overflows as a product would.
PIXWELD_DEVICE Lane exponential(Logarithm value, Lane factor) {
    const Lane estimate = multiply(factor, add(value.whole, value.fraction));
    // 2^-200 and 2^200 already underflow and overflow, so the exponent can be clamped there.
    const Lane biased = add(at_most(at_least(estimate, -200.0F), 200.0F), rounding_bias);
    const Lane rest = multiply_add(factor, value.fraction,
                                   multiply_add(factor, value.whole, subtract(rounding_bias, biased)));
    const Lane mantissa = add(exp2_minus_one(at_most(at_least(rest, -1.0F), 1.0F)), 1.0F);
    // The exponent is applied as two factors, since one power of two cannot span the range from subnormal to
    // infinite.
    const Bits exponents = bits_of(biased) - (rounding_bias_bits - 2 * 127);
    const Bits half = shift_right<1>(exponents);
    return multiply(multiply(mantissa, from_bits(shift_left<23>(half))),
                    from_bits(shift_left<23>(exponents - half)));
}

/// x^exponent, for x that is not negative and a positive exponent. Zero, infinity and NaN are returned
/// unchanged.
PIXWELD_DEVICE Lane power(Lane x, Lane exponent) {
    const Lane result = exponential(logarithm(x), exponent);
    return choose(less(x, infinity()), choose(less(0.0F, x), result, x), x);
}
