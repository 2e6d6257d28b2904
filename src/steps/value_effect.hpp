// What a step does to the meaning of an image's values. That decides which metadata stays true.
#pragma once

namespace pixweld {

/// From the weakest effect to the strongest. A pipeline has the strongest among its steps.
enum class ValueEffect {
    copies,  ///< Every sample of the result is one of the input, bit for bit.
    keeps,   ///< A number means what it did, as after a blur, a rank filter or a resize.
    shifts,  ///< A constant is added, or values are clamped: the unit stays, but not the levels.
    remaps,  ///< Numbers mean something else, as after a gain, a curve or an edge filter.
};

}  // namespace pixweld
