// The pointwise operation that applies a colour matrix. It replaces the first `Columns` channels by `Rows`
// weighted sums of them, and keeps the other channels. Constants: for each row, its weights and then its
// offset.
#pragma once

#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// With `Premultiplied`, the offsets are multiplied by alpha.
template <int Rows, int Columns, bool Premultiplied = false>
struct Matrix : NoSharedMemory {
    static constexpr int constant_count = Rows * (Columns + 1);

    template <int Channels>
    static PIXWELD_DEVICE auto apply(Pixel<Channels> pixel, const float* constants, const float* /*shared*/) {
        Pixel<Channels - Columns + Rows> result;
        const float coverage = Premultiplied ? pixel[Channels - 1] : 1.0F;
        PIXWELD_UNROLL
        for (int row = 0; row < Rows; ++row) {
            result[row] = mix(pixel, Columns, coverage, constants + row * (Columns + 1));
        }
        PIXWELD_UNROLL
        for (int channel = Columns; channel < Channels; ++channel) {
            result[channel - Columns + Rows] = pixel[channel];
        }
        return result;
    }
};

}  // namespace pixweld::device
