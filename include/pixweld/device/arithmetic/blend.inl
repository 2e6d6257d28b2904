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

/// A result, except where the original is nodata. Constants: what a NaN becomes.
struct KeepNodata {
    static constexpr const char* name = "KeepNodata";
    static constexpr int inputs = 2, constant_count = 1, cost = 6;
    template <class Samples>
    static PIXWELD_DEVICE Lane apply(const Samples& samples, const float* constants) {
        return choose(is_nodata(samples[1]), nodata_mark, as_valid(samples[0], constants[0]));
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

/// The same and then StoreNodata, for unsigned integers whose nodata is their lowest or their highest.
/// Further constants: that, and the lowest and the highest of the others.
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

/// As ToneFunctions.
using BlendFunctions = FunctionList<Unsharp, KeepNodata, Renormalise, StoreMean>;
