// Blend functions, which combine one sample from each of `inputs` images into one sample. The last input is
// always the original image that the others were computed from. `cost` estimates GPU instructions.

/// Unsharp masking. Inputs: the blur and the original. Constants: the amount.
struct Unsharp {
    static constexpr const char* name = "Unsharp";
    static constexpr int inputs = 2, constant_count = 1, cost = 2;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return multiply_add(constants[0], subtract(samples[1], samples[0]), samples[1]);
    }
};

/// Passes a result through, except where the original has a given value, which is kept. Constants: that
/// value.
struct KeepValue {
    static constexpr const char* name = "KeepValue";
    static constexpr int inputs = 2, constant_count = 1, cost = 2;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return choose(equal(samples[1], constants[0]), constants[0], samples[0]);
    }
};

/// KeepValue for the nodata marker. It also moves a valid result that happens to equal the marker.
struct KeepNodata {
    static constexpr const char* name = "KeepNodata";
    static constexpr int inputs = 2, constant_count = 1, cost = 4;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return choose(equal(samples[1], constants[0]), constants[0], as_valid(samples[0]));
    }
};

/// Gives the nodata marker where all three samples are nodata. Constants: the result everywhere else.
struct AllNodata {
    static constexpr const char* name = "AllNodata";
    static constexpr int inputs = 3, constant_count = 1, cost = 4;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        const Lane last = choose(is_nodata(samples[2]), nodata_marker, constants[0]);
        return choose(is_nodata(samples[0]), choose(is_nodata(samples[1]), last, constants[0]), constants[0]);
    }
};

/// Completes a convolution in which nodata samples count as the window's centre. Inputs: the total weight
/// that fell on nodata, the sum over the valid samples, and the original. Its constant is unused.
struct AddCentre {
    static constexpr const char* name = "AddCentre";
    static constexpr int inputs = 3, constant_count = 1, cost = 7;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* /*constants*/) {
        // An infinite centre must not affect a result in which it has no weight.
        const Lane sum =
            choose(equal(samples[0], 0.0F), samples[1], multiply_add(samples[0], samples[2], samples[1]));
        return choose(is_nodata(samples[2]), nodata_marker, as_valid(sum));
    }
};

/// The mean of the valid samples, or 0 if their weight is not positive. Inputs: their total weight, their
/// weighted sum, and the original. Constants: the weight below which the original is used instead.
struct Renormalise {
    static constexpr const char* name = "Renormalise";
    static constexpr int inputs = 3, constant_count = 1, cost = 26;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        const Lane weight = samples[0];
        const Lane original = samples[2];
        const Lane mean =
            snap_to_original(choose(less(0.0F, weight), divide(samples[1], weight), 0.0F), original);
        return choose(is_nodata(original), nodata_marker,
                      choose(less(weight, constants[0]), original, as_valid(mean)));
    }

    /// Returns `original` if `mean` differs from it only by the rounding of the two sums, so that a flat area
    /// stays flat.
    static PIXWELD_DEVICE Lane snap_to_original(Lane mean, Lane original) {
        const Lane noise = multiply(fast_magnitude(original), 0x1p-21F);
        return choose(less(fast_magnitude(subtract(mean, original)), noise), original, mean);
    }
};

/// Renormalise followed by StoreCode, fused. Constants: that of Renormalise, then those of StoreCode.
struct StoreMean : Renormalise {
    static constexpr const char* name = "StoreMean";
    static constexpr int constant_count = 4, cost = 20;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        // `divide_moderate` is safe here. Any weight that is used includes that of a valid centre, so it is
        // not tiny, and a sum beyond 2^60 would be clipped afterwards anyway.
        const Lane sum = at_most(at_least(samples[1], -0x1p60F), 0x1p60F);
        const Lane mean = choose(less(samples[0], constants[0]), samples[2],
                                 snap_to_original(divide_moderate(sum, samples[0]), samples[2]));
        return choose(is_nodata(samples[2]), constants[1],
                      at_most(at_least(mean, constants[2]), constants[3]));
    }
};

/// Unsharp masking whose blur is the mean of the valid samples. Inputs: the same as for Renormalise.
struct UnsharpValid {
    static constexpr const char* name = "UnsharpValid";
    static constexpr int inputs = 3, constant_count = 1, cost = 24;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        const Lane original = samples[2];
        const Lane mean = Renormalise::snap_to_original(divide(samples[1], samples[0]), original);
        return choose(is_nodata(original), nodata_marker,
                      as_valid(multiply_add(constants[0], subtract(original, mean), original)));
    }
};

/// A function's index in this list is its number in plans and in interpreted programs.
using BlendFunctions =
    FunctionList<Unsharp, KeepValue, KeepNodata, AllNodata, AddCentre, Renormalise, StoreMean, UnsharpValid>;
