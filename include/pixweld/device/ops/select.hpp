// The pointwise operation that picks, repeats and reorders channels. In registers it costs no instructions.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// Output channel n is input channel `Picks[n]`. A negative pick gives the operation's only constant instead.
template <int... Picks>
struct Select : NoSharedMemory {
    static constexpr int constant_count = 1;

    template <int Channels>
    static PIXWELD_DEVICE Pixel<sizeof...(Picks)> apply(Pixel<Channels> pixel, const float* constants,
                                                        const float* /*shared*/) {
        return {{(Picks < 0 ? constants[0] : pixel[Picks < 0 ? 0 : Picks])...}};
    }
};

}  // namespace pixweld::device
