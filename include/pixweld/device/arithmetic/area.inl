// Arithmetic on a sample's neighbours. `at(dx, dy)` gives the one that lies dx to the right and dy down.

struct Laplacian {
    template <class At>
    static PIXWELD_DEVICE Lane apply(const At& at, const float* /*constants*/) {
        // Added in pairs, so that a flat area gives exactly 0.
        return multiply_add(-4.0F, at(0, 0), add(add(at(0, -1), at(0, 1)), add(at(-1, 0), at(1, 0))));
    }
};

/// Constants: minus the amount.
struct Sharpen {
    template <class At>
    static PIXWELD_DEVICE Lane apply(const At& at, const float* constants) {
        return multiply_add(constants[0], Laplacian::apply(at, constants), at(0, 0));
    }
};

struct Sobel {
    template <class At>
    static PIXWELD_DEVICE Lane apply(const At& at, const float* /*constants*/) {
        const Lane falling = subtract(at(1, 1), at(-1, -1));
        const Lane rising = subtract(at(1, -1), at(-1, 1));
        const Lane across = multiply_add(2.0F, subtract(at(1, 0), at(-1, 0)), add(falling, rising));
        const Lane down = multiply_add(2.0F, subtract(at(0, 1), at(0, -1)), subtract(falling, rising));
        // Squares need twice the exponent's range, and measured data does come in units of 1e-20.
        const Lane size = add(size_of_number(across), size_of_number(down));
        const Lane scale = choose(less(size, 0x1p-40F), 0x1p90F, choose(less(size, 0x1p60F), 1.0F, 0x1p-70F));
        const Lane x = multiply(across, scale);
        const Lane y = multiply(down, scale);
        const Lane inverse = from_bits(Bits(0x7f000000U) - bits_of(scale));
        return multiply(square_root(multiply_add(x, x, multiply(y, y))), inverse);
    }
};

/// A bilateral weight falls through at most this many halvings from that of the centre.
inline constexpr float bilateral_halvings = 160;

/// 2^56 at the centre, so that even the smallest weight is far from subnormal, where CPUs are slow.
/// `distance` is the squared difference in colour; `color` and `space` are in units of `bilateral_halvings`.
PIXWELD_DEVICE Lane bilateral_weight(Lane distance, Lane color, Lane space) {
    const Lane fall = saturate(multiply_add(distance, color, space));
    const Lane biased = multiply_add(fall, -bilateral_halvings, rounding_bias);
    const Lane rest = multiply_add(fall, -bilateral_halvings, subtract(rounding_bias, biased));
    // 2^(56 + rest): a minimax fit from -1/2 to 1/2, relative error 3e-6.
    Lane sum = multiply_add(0.00958285299F * 0x1p56F, rest, 0.0559064247F * 0x1p56F);
    sum = multiply_add(sum, rest, 0.240240986F * 0x1p56F);
    sum = multiply_add(sum, rest, 0.693124193F * 0x1p56F);
    return from_bits(bits_of(multiply_add(sum, rest, 0x1p56F)) + shift_left<23>(bits_of(biased)));
}

/// Adds one neighbour to the sums of a group of taps, which start at 0. Each of the other arguments gives
/// `count` channels by index. Differences are summed, so that a flat area stays exactly as it is.
template <class Neighbour, class Centre, class Sums>
PIXWELD_DEVICE void add_bilateral_tap(const Neighbour& neighbour, const Centre& centre, int count, Lane color,
                                      Lane space, Sums& sums, Lane& total) {
    const Lane first = subtract(neighbour[0], centre[0]);
    Lane distance = multiply(first, first);
    for (int channel = 1; channel < count; ++channel) {
        const Lane difference = subtract(neighbour[channel], centre[channel]);
        distance = multiply_add(difference, difference, distance);
    }
    const Lane weight = bilateral_weight(distance, color, space);
    for (int channel = 0; channel < count; ++channel) {
        sums[channel] = multiply_add(weight, subtract(neighbour[channel], centre[channel]), sums[channel]);
    }
    total = add(total, weight);
}

/// Adds the sums of a group of taps to those of the groups before, which start at 0.
template <class Sums>
PIXWELD_DEVICE void add_bilateral_group(const Sums& group, Lane weight, int count, Sums& sums, Lane& total) {
    for (int channel = 0; channel < count; ++channel) sums[channel] = add(sums[channel], group[channel]);
    total = add(total, weight);
}

/// Turns `sums` into the results.
template <class Centre, class Sums>
PIXWELD_DEVICE void finish_bilateral(const Centre& centre, int count, Sums& sums, Lane total) {
    // A NaN in any channel leaves the weights of all without a meaning.
    Lane share = divide(1.0F, total);
    for (int channel = 0; channel < count; ++channel)
        share = choose(is_nan(sums[channel]), sums[channel], share);
    for (int channel = 0; channel < count; ++channel)
        sums[channel] = multiply_add(sums[channel], share, centre[channel]);
}
