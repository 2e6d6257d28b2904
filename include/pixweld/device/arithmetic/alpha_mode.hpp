// Enums and limits that the arithmetic needs. They are in an ordinary header because the .inl files are
// included several times, and these must be the same types each time.
#pragma once

namespace pixweld::device {

/// How a tone function f treats a colour sample x whose pixel has alpha a.
enum class AlphaMode {
    none,              ///< f(x): there is no alpha, or it is straight.
    keep_transparent,  ///< Premultiplied, and f(x / a) * a = f(x): only samples of alpha 0 need care.
    as_straight,       ///< Premultiplied: f(x / a) * a, and x where alpha is 0.
    premultiply,       ///< f(x * a).
    unpremultiply,     ///< f(x) / a, and 0 where alpha is not positive.
};

/// Where a filter's input may have nodata: nowhere, in all channels of a pixel together, or in any single
/// sample.
enum class NodataPattern { none, pixels, samples };

/// No tone function has a larger `constant_count`.
inline constexpr int max_tone_constants = 7;

}  // namespace pixweld::device
