// How a tone function treats alpha and a bilateral filter nodata, and the most constants of a tone.
#pragma once

namespace pixweld::device {

enum class AlphaMode {
    none,              ///< f(x): there is no alpha, or it is straight.
    keep_transparent,  ///< Premultiplied, and f(x / a) * a = f(x): only samples of alpha 0 need care.
    as_straight,       ///< Premultiplied: f(x / a) * a, and x where alpha is 0.
    premultiply,       ///< f(x * a).
    unpremultiply,     ///< f(x) / a, and 0 where alpha is not positive.
};

/// Where the input of a bilateral filter has nodata: nowhere, in all channels of a pixel at once, or in any.
enum class Holes { none, pixels, samples };

inline constexpr int max_tone_constants = 7;

}  // namespace pixweld::device
