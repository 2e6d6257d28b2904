// The arithmetic of the 3x3 filters and of the bilateral filter. `at(dx, dy)` returns the sample that is dx
// to the right of the centre and dy below it.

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

/// The magnitude of the Sobel gradient.
struct Sobel {
    template <class At>
    static PIXWELD_DEVICE Lane apply(const At& at, const float* /*constants*/) {
        // The differences along the two diagonals, which both gradients share.
        const Lane falling = subtract(at(1, 1), at(-1, -1));
        const Lane rising = subtract(at(1, -1), at(-1, 1));
        const Lane across = multiply_add(2.0F, subtract(at(1, 0), at(-1, 0)), add(falling, rising));
        const Lane down = multiply_add(2.0F, subtract(at(0, 1), at(0, -1)), subtract(falling, rising));
        // Rescale before squaring: squares need twice the exponent range, and real data does come in units of
        // 1e-20.
        const Lane size = add(fast_magnitude(across), fast_magnitude(down));
        const Lane scale = choose(less(size, 0x1p-40F), 0x1p90F, choose(less(size, 0x1p60F), 1.0F, 0x1p-70F));
        const Lane x = multiply(across, scale);
        const Lane y = multiply(down, scale);
        // The reciprocal of a power of two, found by negating its exponent.
        const Lane inverse = from_bits(Bits(0x7f000000U) - bits_of(scale));
        return multiply(square_root(multiply_add(x, x, multiply(y, y))), inverse);
    }
};

/// Wraps `at` so that each neighbour that equals `nodata` is replaced by the centre.
template <class At>
struct CentreForNodata {
    const At& at;
    Lane nodata;
    Lane centre;

    PIXWELD_DEVICE Lane operator()(int dx, int dy) const {
        if (dx == 0 && dy == 0) return centre;
        const Lane neighbour = at(dx, dy);
        return choose(equal(neighbour, nodata), centre, neighbour);
    }
};

/// Applies one of the functions above to an image with nodata. The result is the nodata marker where the
/// centre is nodata. `Guarded` may be false if no valid result can be as large as the marker.
template <class Function, bool Guarded = true, class At>
PIXWELD_DEVICE Lane apply_around_nodata(const At& at, Lane nodata, const float* constants) {
    const Lane centre = at(0, 0);
    const Lane result = Function::apply(CentreForNodata<At>{at, nodata, centre}, constants);
    return choose(equal(centre, nodata), nodata_marker, Guarded ? as_valid(result) : result);
}

/// The smallest bilateral weight is that of the centre, halved this many times.
inline constexpr float bilateral_halvings = 160;

/// A neighbour's weight. The centre's is 2^56, so that even the smallest is far from subnormal, where CPUs
/// are slow. `distance` is the squared difference in colour. `color` and `space` are in units of
/// `bilateral_halvings`.
PIXWELD_DEVICE Lane bilateral_weight(Lane distance, Lane color, Lane space) {
    const Lane falloff = saturate(multiply_add(distance, color, space));
    const Lane biased = multiply_add(falloff, -bilateral_halvings, rounding_bias);
    const Lane rest = multiply_add(falloff, -bilateral_halvings, subtract(rounding_bias, biased));
    // 2^(56 + rest): a minimax fit from -1/2 to 1/2, relative error 3e-6.
    Lane sum = multiply_add(0.00958285299F * 0x1p56F, rest, 0.0559064247F * 0x1p56F);
    sum = multiply_add(sum, rest, 0.240240986F * 0x1p56F);
    sum = multiply_add(sum, rest, 0.693124193F * 0x1p56F);
    return from_bits(bits_of(multiply_add(sum, rest, 0x1p56F)) + shift_left<23>(bits_of(biased)));
}

/// Accumulates a bilateral filter over `count` channels. Sums and totals must start at 0, and every argument
/// of class type is indexed by channel. It sums differences from the centre, so a flat area stays exactly as
/// it is.
///
/// With nodata, a neighbour's colour distance covers only the channels in which both it and the centre are
/// valid, and it contributes only to those channels.
template <NodataPattern Kind>
struct BilateralSums {
    /// The number of weight totals: one for each channel if channels have nodata independently.
    static PIXWELD_CONSTEXPR int totals_for(int count) { return Kind == NodataPattern::samples ? count : 1; }

    /// Adds one neighbour's weighted differences to `sums`, and its weight to `totals`. For `color` and
    /// `space` see `bilateral_weight`.
    template <class Neighbour, class Centre, class Sums, class Totals>
    static PIXWELD_DEVICE void add_tap(const Neighbour& neighbour, const Centre& centre, int count,
                                       Lane color, Lane space, Sums& sums, Totals& totals) {
        const Lane first = difference(neighbour[0], centre[0]);
        Lane distance = multiply(first, first);
        for (int channel = 1; channel < count; ++channel) {
            const Lane next = difference(neighbour[channel], centre[channel]);
            distance = multiply_add(next, next, distance);
        }
        Lane weight = bilateral_weight(distance, color, space);
        if constexpr (Kind == NodataPattern::pixels) weight = choose(is_nodata(neighbour[0]), 0.0F, weight);
        for (int channel = 0; channel < count; ++channel)
            sums[channel] =
                multiply_add(weight, difference(neighbour[channel], centre[channel]), sums[channel]);
        for (int channel = 0; channel < totals_for(count); ++channel) {
            const Lane total = add(totals[channel], weight);
            totals[channel] = Kind == NodataPattern::samples
                                  ? choose(is_nodata(neighbour[channel]), totals[channel], total)
                                  : total;
        }
    }

    /// Adds the sums of a group of taps to those of the groups before.
    template <class Sums, class Totals>
    static PIXWELD_DEVICE void add_group(const Sums& group, const Totals& weights, int count, Sums& sums,
                                         Totals& totals) {
        for (int channel = 0; channel < count; ++channel) sums[channel] = add(sums[channel], group[channel]);
        for (int channel = 0; channel < totals_for(count); ++channel)
            totals[channel] = add(totals[channel], weights[channel]);
    }

    /// Turns `sums` into the results.
    template <class Centre, class Sums, class Totals>
    static PIXWELD_DEVICE void finish(const Centre& centre, int count, Sums& sums, const Totals& totals) {
        // A NaN in any channel makes the weights of all channels meaningless.
        Lane share = Kind == NodataPattern::samples ? Lane(1.0F) : divide(1.0F, totals[0]);
        for (int channel = 0; channel < count; ++channel)
            share = choose(is_nan(sums[channel]), sums[channel], share);
        for (int channel = 0; channel < count; ++channel) {
            const Lane own = Kind == NodataPattern::samples ? divide(share, totals[channel]) : share;
            const Lane result = multiply_add(sums[channel], own, centre[channel]);
            sums[channel] = Kind == NodataPattern::none
                                ? result
                                : choose(is_nodata(centre[channel]), nodata_marker, as_valid(result));
        }
    }

private:
    static PIXWELD_DEVICE Lane difference(Lane neighbour, Lane centre) {
        const Lane plain = subtract(neighbour, centre);
        return Kind != NodataPattern::samples
                   ? plain
                   : choose(is_nodata(neighbour), 0.0F, choose(is_nodata(centre), 0.0F, plain));
    }
};
