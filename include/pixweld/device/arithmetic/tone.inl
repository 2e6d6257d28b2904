// Tone functions, which map one sample to one sample. Each is a type with `apply` and these members:
// - `units` has a character for each constant. Samples are in code values, so a constant may depend on the
//   value of white: '=' is a plain number, '*' is multiplied by white and '/' is divided by it.
// - `cost` estimates GPU instructions.
// - `homogeneous` promises that f(a * x) = a * f(x).

struct Scale {
    static constexpr const char* name = "Scale";
    static constexpr const char* units = "=";
    static constexpr int constant_count = 1, cost = 1;
    static constexpr bool homogeneous = true;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) { return multiply(x, constants[0]); }
};

/// Divides by the value of white, which must be odd or a power of two. Constants: the divisor and its
/// reciprocal. With such a divisor the error of the first guess is computed exactly, and one correction gives
/// the bits of a true division for every float.
struct Divide {
    static constexpr const char* name = "Divide";
    static constexpr const char* units = "==";
    static constexpr int constant_count = 2, cost = 4;
    static constexpr bool homogeneous = true;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        const Lane guess = multiply(x, constants[1]);
        // The clamp only replaces the NaN that an infinite `x` produces.
        const Lane excess = at_most(multiply_add(guess, constants[0], negate(x)), 0x1p127F);
        return multiply_add(excess, -constants[1], guess);
    }
};

/// Constants: the gain and the offset.
struct Affine {
    static constexpr const char* name = "Affine";
    static constexpr const char* units = "=*";
    static constexpr int constant_count = 2, cost = 1;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return multiply_add(x, constants[0], constants[1]);
    }
};

struct Absolute {
    static constexpr const char* name = "Absolute";
    static constexpr const char* units = "";
    static constexpr int constant_count = 0, cost = 1;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* /*constants*/) { return magnitude(x); }
};

/// Constants: the lower and the upper bound.
struct Clamp {
    static constexpr const char* name = "Clamp";
    static constexpr const char* units = "**";
    static constexpr int constant_count = 2, cost = 8;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return minimum(maximum(x, constants[0]), constants[1]);
    }
};

/// Constants: the threshold, and the result above it.
struct Threshold {
    static constexpr const char* name = "Threshold";
    static constexpr const char* units = "**";
    static constexpr int constant_count = 2, cost = 4;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(is_nan(x), x, choose(less(constants[0], x), constants[1], 0.0F));
    }
};

/// Applies a shape of curves.inl, mirrored for negative samples. Constants: the factor from samples to the
/// shape's scale, the factor back, and then the shape's own constants.
template <class Shape, int Cost>
struct Curve {
    static constexpr const char* units = "/*=====";
    static constexpr int constant_count = 2 + Shape::constant_count, cost = Cost;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        const Lane shaped = Shape::apply(multiply(magnitude(x), constants[0]), constants + 2);
        return times_sign_of(multiply(shaped, constants[1]), x);
    }
};

/// A gamma curve. An exponent of 1 returns the sample exactly.
struct Power : Curve<PowerShape, 48> {
    static constexpr const char* name = "Power";
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(equal(constants[2], 1.0F), x, Curve::apply(x, constants));
    }
};
struct ToeEncode : Curve<ToeEncodeShape, 52> {
    static constexpr const char* name = "ToeEncode";
};
struct ToeDecode : Curve<ToeDecodeShape, 52> {
    static constexpr const char* name = "ToeDecode";
};
struct PqEncode : Curve<PqEncodeShape, 95> {
    static constexpr const char* name = "PqEncode";
};
struct PqDecode : Curve<PqDecodeShape, 95> {
    static constexpr const char* name = "PqDecode";
};
struct HlgEncode : Curve<HlgEncodeShape, 42> {
    static constexpr const char* name = "HlgEncode";
};
struct HlgDecode : Curve<HlgDecodeShape, 34> {
    static constexpr const char* name = "HlgDecode";
};

template <class... Functions>
struct FunctionList {};

/// A function's index in this list is its number in plans and in interpreted programs. The nodata functions
/// come last.
using ToneFunctions = FunctionList<Scale, Divide, Affine, Absolute, Clamp, Threshold, Power, ToeEncode,
                                   ToeDecode, PqEncode, PqDecode, HlgEncode, HlgDecode, MarkNodata,
                                   Substitute, ReplaceNodata, StoreNodata, StoreCode>;

/// Applies `Function` to a colour sample whose pixel has the given alpha.
template <class Function>
PIXWELD_DEVICE Lane apply_tone(AlphaMode alpha_mode, Lane x, Lane alpha, const float* constants) {
    if (alpha_mode == AlphaMode::as_straight) x = choose(equal(alpha, 0.0F), x, divide(x, alpha));
    const Lane y = Function::apply(alpha_mode == AlphaMode::premultiply ? multiply(x, alpha) : x, constants);
    switch (alpha_mode) {
        case AlphaMode::keep_transparent: return choose(equal(alpha, 0.0F), x, y);
        case AlphaMode::as_straight: return choose(equal(alpha, 0.0F), x, multiply(y, alpha));
        case AlphaMode::unpremultiply: return choose(less(0.0F, alpha), divide(y, alpha), 0.0F);
        default: return y;
    }
}
