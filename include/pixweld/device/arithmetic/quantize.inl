// Conversions between float32 and the sample types of up to 16 bits.

/// Rounds (ties to even) and clips to a range of up to 16 bits. NaN gives 0. The result is in the low
/// bits, in two's complement; the bits above it are not defined.
template <int Lowest, int Highest>
PIXWELD_DEVICE Bits round_to_code(Lane x) {
    if constexpr (Lowest < 0) x = choose(is_nan(x), 0.0F, x);
    return bits_of(add(at_most(at_least(x, float{Lowest}), float{Highest}), rounding_bias));
}

/// Reads the low 16 bits as a half-precision float.
PIXWELD_DEVICE Lane half_to_float(Bits half) {
    // After the shift into a float's fields, the value is too small by the difference of the exponent biases.
    const Lane finite = multiply(from_bits(shift_left<13>(half & 0x7fffU)), 0x1p112F);
    const Lane value = choose(less(finite, 65536.0F), finite, from_bits(bits_of(finite) | infinity_bits));
    return from_bits(bits_of(value) | shift_left<16>(half & 0x8000U));
}

/// Rounds to half precision, ties to even.
PIXWELD_DEVICE Bits float_to_half(Lane x) {
    const Lane size = at_most(magnitude(x), 65536.0F);
    const Bits bits = bits_of(size);
    // Lowers the exponent's bias by 112, and rounds the 13 dropped bits to nearest, ties to even.
    const Bits normal = shift_right<13>(bits - ((112U << 23) - 0xfff) + (shift_right<13>(bits) & 1U));
    // At 0.5, a float's last bit has the same value as a subnormal half's, so the addition does the rounding.
    const Bits subnormal = bits_of(add(size, 0.5F)) - 0x3f000000U;
    const Lane finite = choose(less(size, 0x1p-14F), from_bits(subnormal), from_bits(normal));
    return bits_of(choose(is_nan(x), from_bits(0x7e00U), finite)) | shift_right<16>(bits_of(x) & sign_bit);
}
