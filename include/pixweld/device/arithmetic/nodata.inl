// Tone functions for nodata. Between the two ends of a chain, it is one float that no valid sample is.
//
// NaN would not do, as an image may have both. Nor would the declared value, which a valid sample may pass
// through on its way.

inline constexpr float nodata_mark = -0x1.b3c5a6p126F;

PIXWELD_DEVICE Mask is_nodata(Lane x) { return equal(x, nodata_mark); }

/// Moves a sample that happens to be the mark by its last bit.
PIXWELD_DEVICE Lane as_valid(Lane x) { return choose(is_nodata(x), -0x1.b3c5a8p126F, x); }

/// Constants: the least and the greatest sample that is nodata, and what a NaN becomes.
struct MarkNodata {
    static constexpr const char* name = "MarkNodata";
    static constexpr const char* units = "===";
    static constexpr int constant_count = 3, cost = 8;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        const Lane valid = as_valid(x);
        return choose(
            is_nan(x), constants[2],
            choose(less(x, constants[0]), valid, choose(less(constants[1], x), valid, nodata_mark)));
    }
};

/// Constants: a value, and what it becomes.
struct Substitute {
    static constexpr const char* name = "Substitute";
    static constexpr const char* units = "==";
    static constexpr int constant_count = 2, cost = 3;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(equal(x, constants[0]), constants[1], x);
    }
};

/// Constants: what nodata becomes, and what all else does.
struct ReplaceNodata {
    static constexpr const char* name = "ReplaceNodata";
    static constexpr const char* units = "==";
    static constexpr int constant_count = 2, cost = 3;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(is_nodata(x), constants[0], constants[1]);
    }
};

/// Constants: the stored nodata; the least and the greatest float that would be stored as that; where those
/// below it go, and where the others; and what a NaN becomes.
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

/// StoreNodata for unsigned integers whose nodata is their lowest or their highest code.
/// Constants: the nodata, and the lowest and the highest of the other codes.
struct StoreCode {
    static constexpr const char* name = "StoreCode";
    static constexpr const char* units = "===";
    static constexpr int constant_count = 3, cost = 4;
    static constexpr bool homogeneous = false;
    static PIXWELD_DEVICE Lane apply(Lane x, const float* constants) {
        return choose(is_nodata(x), constants[0], at_most(at_least(x, constants[1]), constants[2]));
    }
};
