// The pointwise operation that replaces tone functions by a look-up table in shared memory. Its input samples
// must be whole numbers from 0 to 255.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// Each block computes the table itself, one entry for each thread. That is a small part of its work, gives
/// the same bits as `Tones` would, and needs no buffer to be uploaded or kept alive.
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
