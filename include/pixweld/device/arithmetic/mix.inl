// Applies one row of a colour matrix to a pixel. The order of the additions is part of the result.

/// `constants` holds `count` weights and then an offset; `samples[n]` gives the pixel's n-th channel.
/// The offset is multiplied by `coverage`: alpha for premultiplied colour, else 1.
template <class Samples>
PIXWELD_DEVICE Lane mix(const Samples& samples, int count, Lane coverage, const float* constants) {
    Lane sum = multiply(constants[count], coverage);
    for (int n = 0; n < count; ++n) sum = multiply_add(constants[n], samples[n], sum);
    return sum;
}
