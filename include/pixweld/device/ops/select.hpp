// Picks, repeats and reorders channels. In registers this costs nothing.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// A negative pick gives the one constant.
template <int... Picks>
struct Select : Unshared {
    static constexpr int constant_count = 1;

    template <int Channels>
    static PIXWELD_DEVICE Pixel<sizeof...(Picks)> apply(Pixel<Channels> pixel, const float* constants,
                                                        const float* /*shared*/) {
        return {{(Picks < 0 ? constants[0] : pixel[Picks < 0 ? 0 : Picks])...}};
    }
};

}  // namespace pixweld::device
