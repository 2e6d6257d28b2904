// What the rest of pixweld may assume about each primitive without knowing which one it is.
//
// Code must ask here, and must not infer a property from what a primitive is not. "Neither a stencil nor a
// resample" would take a histogram for pointwise, and each band of an image would then get its own.
#pragma once

#include "ir/primitives.hpp"

namespace pixweld {

/// Which input pixels a primitive reads for one pixel of its result. Each pattern is more general than the
/// one before. Backends choose their engines by a `switch` on it, which has no default case.
enum class Access {
    pointwise,  ///< The pixel at the same position.
    stencil,    ///< A window of fixed size around the same position.
    resample,   ///< Pixels that depend on the position and on the image's size, which may change.
};

struct PrimitiveTraits {
    Access access;

    /// Whether every sample of the result is a sample of the input or a constant, with no arithmetic.
    bool only_copies;
};

inline PrimitiveTraits traits_of(const Primitive& primitive) {
    using Traits = PrimitiveTraits;
    return match(
        primitive,
        [](const Tone& /*tone*/) {
            return Traits{Access::pointwise, false};
        },
        [](const Matrix& /*matrix*/) {
            return Traits{Access::pointwise, false};
        },
        [](const Select& /*select*/) {
            return Traits{Access::pointwise, true};
        },
        [](const Blend& /*blend*/) {
            return Traits{Access::pointwise, false};
        },
        [](const Stencil& /*stencil*/) {
            return Traits{Access::stencil, false};
        },
        [](const Resample& resample) {
            return Traits{Access::resample, resample.only_copies()};
        });
}

}  // namespace pixweld
