// The pointwise operation that combines several images into one with a function of arithmetic/blend.inl. The
// images are stacked as channels: each has `Count` channels, and they follow each other from the pixel's
// first channel on. Any further channels pass through.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// Indexes the same channel of each of the stacked images.
struct Strided {
    const float* first;
    int stride;

    PIXWELD_DEVICE float operator[](int n) const { return first[Offset{n} * stride]; }
};

template <class Function, int Count>
struct Blend : NoSharedMemory {
    static constexpr int constant_count = Function::constant_count;

    template <int Channels>
    static PIXWELD_DEVICE auto apply(Pixel<Channels> pixel, const float* constants, const float* /*shared*/) {
        constexpr int dropped = (Function::inputs - 1) * Count;
        Pixel<Channels - dropped> result;
        PIXWELD_UNROLL
        for (int channel = 0; channel < Channels - dropped; ++channel) {
            result[channel] = channel < Count ? Function::apply(Strided{&pixel[channel], Count}, constants)
                                              : pixel[channel + dropped];
        }
        return result;
    }
};

}  // namespace pixweld::device
