// The shapes of gamma and transfer curves. Each takes a value that is not negative, with white at 1. `Curve`
// in tone.inl adds the scaling and the sign.

/// Constants: the exponent.
struct PowerShape {
    static constexpr int constant_count = 1;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) { return power(x, constants[0]); }
};

/// Encodes linear light with a curve that has a linear toe, such as sRGB. Constants: where the toe ends, its
/// slope, the offset, the exponent.
struct ToeEncodeShape {
    static constexpr int constant_count = 4;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        // (1 + offset) * p - offset, in a form that keeps white exact.
        const Lane raised = power(x, constants[3]);
        const Lane curved = multiply_add(constants[2], subtract(raised, 1.0F), raised);
        return choose(less(x, constants[0]), multiply(x, constants[1]), curved);
    }
};

/// The inverse of ToeEncodeShape. Constants: where the toe ends, 1 / slope, 1 / (1 + offset), the exponent.
struct ToeDecodeShape {
    static constexpr int constant_count = 4;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        const Lane curved = power(multiply_add(subtract(x, 1.0F), constants[2], 1.0F), constants[3]);
        return choose(less(x, constants[0]), multiply(x, constants[1]), curved);
    }
};

// The perceptual quantiser of SMPTE ST 2084. As published, its formulas suffer so much cancellation in
// float32 that they miss 16-bit accuracy. Since 1 - c1 = c2 - c3, both directions can be written in terms of
// the distance from 1, where nothing cancels.
inline constexpr float pq_m1 = 2610.0F / 16384;
inline constexpr float pq_m2 = 2523.0F / 32;
inline constexpr float pq_c3 = 2392.0F / 128;
inline constexpr float pq_gap = 21.0F / 128;  ///< 1 - c1, which equals c2 - c3.

struct PqEncodeShape {
    static constexpr int constant_count = 0;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* /*constants*/) {
        // The limit keeps an infinite sample from giving infinity / infinity.
        const Lane raised = at_most(power(x, pq_m1), 1e30F);
        const Lane excess =
            divide(multiply(pq_gap, subtract(raised, 1.0F)), multiply_add(pq_c3, raised, 1.0F));
        return choose(is_nan(x), x, exponential({0.0F, log2_near_one(excess)}, pq_m2));
    }
};

struct PqDecodeShape {
    static constexpr int constant_count = 0;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* /*constants*/) {
        const Logarithm parts = logarithm(x);
        const Lane exponent = multiply(add(parts.whole, parts.fraction), float{1 / pq_m2});
        const Lane excess = exp2_minus_one(at_most(at_least(exponent, -0.5F), 0.5F));
        const Lane numerator = add(pq_gap, excess);
        const Lane denominator = multiply_add(-pq_c3, excess, pq_gap);
        const Lane ratio = choose(less(0.0F, numerator), divide(numerator, denominator), 0.0F);
        // The curve has a pole just under 2.
        const Lane light = choose(less(0.0F, denominator), power(ratio, float{1 / pq_m1}), infinity());
        return choose(is_nan(x), x, light);
    }
};

// The hybrid log-gamma of ITU-R BT.2100, with its factor `a` converted for base-2 logarithms.
inline constexpr float hlg_a = 0.123957430F;
inline constexpr float hlg_b = 0.28466892F;
inline constexpr float hlg_c = 0.55991073F;

struct HlgEncodeShape {
    static constexpr int constant_count = 0;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* /*constants*/) {
        // ln(12 x - b) as ln 16 + ln(3 x / 4 - b / 16), which cannot overflow.
        const Logarithm parts = logarithm(multiply_add(0.75F, x, -hlg_b / 16));
        const Lane curved = multiply_add(hlg_a, add(add(parts.whole, 4.0F), parts.fraction), hlg_c);
        const Lane finite = choose(less(1.0F / 12, x), curved, square_root(multiply(3.0F, x)));
        return choose(less(x, infinity()), finite, x);
    }
};

struct HlgDecodeShape {
    static constexpr int constant_count = 0;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* /*constants*/) {
        const Lane raised = exponential({0.0F, subtract(x, hlg_c)}, 1 / hlg_a);
        const Lane curved = multiply(add(raised, hlg_b), 1.0F / 12);
        return choose(less(0.5F, x), curved, multiply(multiply(x, x), 1.0F / 3));
    }
};
