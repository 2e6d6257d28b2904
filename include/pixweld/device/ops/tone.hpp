// The pointwise operation that applies a function of arithmetic/tone.inl to the first `Count` channels.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// `Sets` is the number of sets of constants: 1 if all channels share one, otherwise `Count`.
template <class Function, int Count, int Sets = 1, AlphaMode Alpha = AlphaMode::none>
struct Tone : NoSharedMemory {
    static constexpr int constant_count = Sets * Function::constant_count;

    template <int Channels>
    static PIXWELD_DEVICE Pixel<Channels> apply(Pixel<Channels> pixel, const float* constants,
                                                const float* /*shared*/) {
        PIXWELD_UNROLL
        for (int channel = 0; channel < Count; ++channel) {
            pixel[channel] = apply_tone<Function>(Alpha, pixel[channel], pixel[Channels - 1],
                                                  constants + channel % Sets * Function::constant_count);
        }
        return pixel;
    }
};

}  // namespace pixweld::device
