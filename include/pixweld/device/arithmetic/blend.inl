// Blend functions: a sample of each of `inputs` images in, one sample out. The last input is the original
// that the others were made from. `cost` estimates GPU instructions.

/// Moves the original away from its blur. Constants: by how many times their difference.
struct Unsharp {
    static constexpr const char* name = "Unsharp";
    static constexpr int inputs = 2, constant_count = 1, cost = 2;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return multiply_add(constants[0], subtract(samples[1], samples[0]), samples[1]);
    }
};

/// A result, except where the original has one value. Constants: that value.
struct KeepValue {
    static constexpr const char* name = "KeepValue";
    static constexpr int inputs = 2, constant_count = 1, cost = 2;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return choose(equal(samples[1], constants[0]), constants[0], samples[0]);
    }
};

/// KeepValue of the mark, for a result that may itself happen to be the mark.
struct KeepNodata {
    static constexpr const char* name = "KeepNodata";
    static constexpr int inputs = 2, constant_count = 1, cost = 4;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return choose(equal(samples[1], constants[0]), constants[0], as_valid(samples[0]));
    }
};

/// The mark where all three samples are nodata. Constants: the result elsewhere.
struct AllNodata {
    static constexpr const char* name = "AllNodata";
    static constexpr int inputs = 3, constant_count = 1, cost = 4;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        const Lane last = choose(is_nodata(samples[2]), nodata_mark, constants[0]);
        return choose(is_nodata(samples[0]), choose(is_nodata(samples[1]), last, constants[0]), constants[0]);
    }
};

/// A kernel's sum with the original in place of nodata, from the weight that fell on nodata and the sum over
/// the valid samples. Its constant is unused.
struct AddCentre {
    static constexpr const char* name = "AddCentre";
    static constexpr int inputs = 3, constant_count = 1, cost = 7;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* /*constants*/) {
        // An infinite centre must not reach a result that gives it no weight.
        const Lane sum =
            choose(equal(samples[0], 0.0F), samples[1], multiply_add(samples[0], samples[2], samples[1]));
        return choose(is_nodata(samples[2]), nodata_mark, as_valid(sum));
    }
};

/// The mean of the valid samples, from their weight and their sum, or 0 if they have no positive weight.
/// Constants: the weight below which the original is taken instead.
struct Renormalise {
    static constexpr const char* name = "Renormalise";
    static constexpr int inputs = 3, constant_count = 1, cost = 26;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        const Lane weight = samples[0];
        const Lane original = samples[2];
        const Lane mean = steadied(choose(less(0.0F, weight), divide(samples[1], weight), 0.0F), original);
        return choose(is_nodata(original), nodata_mark,
                      choose(less(weight, constants[0]), original, as_valid(mean)));
    }

    /// A tiny difference is the rounding of the two sums, which would make a flat area rough.
    static PIXWELD_DEVICE Lane steadied(Lane mean, Lane original) {
        const Lane noise = multiply(size_of_number(original), 0x1p-21F);
        return choose(less(size_of_number(subtract(mean, original)), noise), original, mean);
    }
};

/// Renormalise and then StoreCode, whose constants follow.
struct StoreMean : Renormalise {
    static constexpr const char* name = "StoreMean";
    static constexpr int constant_count = 4, cost = 20;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        // A weight that counts has a valid centre's in it, and so is moderate. Any larger sum is clipped too.
        const Lane sum = at_most(at_least(samples[1], -0x1p60F), 0x1p60F);
        const Lane mean = choose(less(samples[0], constants[0]), samples[2],
                                 steadied(divide_moderate(sum, samples[0]), samples[2]));
        return choose(is_nodata(samples[2]), constants[1],
                      at_most(at_least(mean, constants[2]), constants[3]));
    }
};

/// Unsharp with the mean of the valid samples for its blur, from their weight and their sum.
struct UnsharpValid {
    static constexpr const char* name = "UnsharpValid";
    static constexpr int inputs = 3, constant_count = 1, cost = 24;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        const Lane original = samples[2];
        const Lane mean = Renormalise::steadied(divide(samples[1], samples[0]), original);
        return choose(is_nodata(original), nodata_mark,
                      as_valid(multiply_add(constants[0], subtract(original, mean), original)));
    }
};

/// As ToneFunctions.
using BlendFunctions =
    FunctionList<Unsharp, KeepValue, KeepNodata, AllNodata, AddCentre, Renormalise, StoreMean, UnsharpValid>;
