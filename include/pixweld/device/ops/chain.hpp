// The interface of pointwise operations, and Chain, which applies several in order.
//
// An operation is a type with these static members:
// - `constant_count`: the number of floats that it reads from `constants`.
// - `shared_count`: the number of floats of shared memory that it needs.
// - `prepare(constants, shared)` fills that shared memory, once for each block.
// - `apply(pixel, constants, shared)` returns the new pixel, which may have another number of channels.
//
// The type fixes only the structure. Values come from `constants`, so changing one needs no new kernel. If a
// pixel has alpha, it is the last channel.
#pragma once

#include "pixweld/device/lane.hpp"

namespace pixweld::device {

template <int Channels>
struct Pixel {
    float samples[Channels];

    PIXWELD_DEVICE float& operator[](int channel) { return samples[channel]; }
    PIXWELD_DEVICE float operator[](int channel) const { return samples[channel]; }
};

/// The base of operations that keep nothing in shared memory.
struct NoSharedMemory {
    static constexpr int shared_count = 0;
    static PIXWELD_DEVICE void prepare(const float* /*constants*/, float* /*shared*/) {}
};

/// Applies `Operations` in order. Their constants follow each other, and so does their shared memory.
template <class... Operations>
struct Chain : NoSharedMemory {
    static constexpr int constant_count = 0;

    template <int Channels>
    static PIXWELD_DEVICE Pixel<Channels> apply(Pixel<Channels> pixel, const float* /*constants*/,
                                                const float* /*shared*/) {
        return pixel;
    }
};

template <class First, class... Others>
struct Chain<First, Others...> {
    using Rest = Chain<Others...>;
    static constexpr int constant_count = First::constant_count + Rest::constant_count;
    static constexpr int shared_count = First::shared_count + Rest::shared_count;

    /// Unless `shared_count` is zero, every thread of the block must call this, followed by a barrier.
    static PIXWELD_DEVICE void prepare(const float* constants, float* shared) {
        First::prepare(constants, shared);
        Rest::prepare(constants + First::constant_count, shared + First::shared_count);
    }

    template <int Channels>
    static PIXWELD_DEVICE auto apply(Pixel<Channels> pixel, const float* constants, const float* shared) {
        return Rest::apply(First::apply(pixel, constants, shared), constants + First::constant_count,
                           shared + First::shared_count);
    }
};

/// The channels of the result of `Operations` on a pixel that has `Channels`.
template <class Operations, int Channels>
inline constexpr int channels_after = sizeof(Operations::apply(Pixel<Channels>{}, nullptr, nullptr)) /
                                      sizeof(float);

}  // namespace pixweld::device
