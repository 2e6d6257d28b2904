// Tones on samples that are whole numbers from 0 to 255, through a table in shared memory.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// Each block works its table out for itself, an entry a thread. That is a small share of its work, gives
/// the bits that `Tones` would, and leaves no buffer to upload or to keep alive.
template <int Channels, class Tones>
struct Table {
    static constexpr int entries = 256;
    static constexpr int constant_count = Tones::constant_count;
    static constexpr int shared_count = Channels * entries;

    static PIXWELD_DEVICE void prepare(const float* constants, float* shared) {
        for (Word entry = threadIdx.x; entry < entries; entry += blockDim.x) {
            Pixel<Channels> pixel;
            PIXWELD_UNROLL
            for (int channel = 0; channel < Channels; ++channel) pixel[channel] = float(entry);
            pixel = Tones::apply(pixel, constants, shared);
            PIXWELD_UNROLL
            for (int channel = 0; channel < Channels; ++channel) {
                shared[channel * entries + entry] = pixel[channel];
            }
        }
    }

    static PIXWELD_DEVICE Pixel<Channels> apply(Pixel<Channels> pixel, const float* /*constants*/,
                                                const float* shared) {
        PIXWELD_UNROLL
        for (int channel = 0; channel < Channels; ++channel) {
            const Word entry = bits_of(add(pixel[channel], rounding_bias)) - rounding_bias_bits;
            pixel[channel] = shared[channel * entries + entry];
        }
        return pixel;
    }
};

}  // namespace pixweld::device
