// The nodata marker, and the tone functions that convert to and from it. Between the two ends of a chain,
// nodata is one particular float, which valid samples are kept from equalling.
//
// The marker cannot be NaN, because an image may have both NaN and nodata. Nor can it be the image's declared
// nodata value, which a valid sample may take on between two steps.

inline constexpr float nodata_marker = -0x1.b3c5a6p126F;

PIXWELD_DEVICE Mask is_nodata(Lane x) { return equal(x, nodata_marker); }

/// Changes the last bit of a valid sample that happens to equal the marker.
PIXWELD_DEVICE Lane as_valid(Lane x) { return choose(is_nodata(x), -0x1.b3c5a8p126F, x); }

/// Replaces stored nodata by the marker. Constants: the lowest and the highest value that count as nodata,
/// and the replacement for NaN.
struct MarkNodata {
    static constexpr const char* name = "MarkNodata";
    static constexpr const char* units = "===";
    static constexpr int constant_count = 3, cost = 8;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        const Lane valid = as_valid(x);
        return choose(
            is_nan(x), constants[2],
            choose(less(x, constants[0]), valid, choose(less(constants[1], x), valid, nodata_marker)));
    }
};

/// Replaces one value by another. Constants: the old value and the new one.
struct Substitute {
    static constexpr const char* name = "Substitute";
    static constexpr const char* units = "==";
    static constexpr int constant_count = 2, cost = 3;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(equal(x, constants[0]), constants[1], x);
    }
};

/// Makes a mask of the nodata. Constants: the result for nodata, and the result for all other samples.
struct ReplaceNodata {
    static constexpr const char* name = "ReplaceNodata";
    static constexpr const char* units = "==";
    static constexpr int constant_count = 2, cost = 3;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(is_nodata(x), constants[0], constants[1]);
    }
};

/// Replaces the marker by the stored nodata value, and moves valid samples that would be stored as that
/// value. Constants: the nodata value; the lowest and the highest float that would be stored as it; the
/// replacement for those below it, and for the others; the replacement for NaN.
struct StoreNodata {
    static constexpr const char* name = "StoreNodata";
    static constexpr const char* units = "======";
    static constexpr int constant_count = 6, cost = 10;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        const Lane moved = choose(less(x, constants[0]), constants[3], constants[4]);
        const Lane valid = choose(less(x, constants[1]), x, choose(less(constants[2], x), x, moved));
        return choose(is_nodata(x), constants[0], choose(is_nan(x), constants[5], valid));
    }
};

/// A cheaper StoreNodata for unsigned integers whose nodata is their lowest or highest value. Constants: the
/// nodata value, then the lowest and the highest valid value.
struct StoreCode {
    static constexpr const char* name = "StoreCode";
    static constexpr const char* units = "===";
    static constexpr int constant_count = 3, cost = 4;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(is_nodata(x), constants[0], at_most(at_least(x, constants[1]), constants[2]));
    }
};
