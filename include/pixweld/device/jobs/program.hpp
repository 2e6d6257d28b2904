// A pointwise chain as data, for the interpreter. Shared with the host, which fills these in.
#pragma once

#include "pixweld/device/arithmetic/alpha_mode.hpp"
#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

struct Instruction {
    enum Kind : int { tone, matrix, select, blending };

    Kind kind;
    int function;          ///< Tone and blend: the place in its list.
    AlphaMode alpha_mode;  ///< Matrix: anything but `none` means premultiplied.
    int channels;          ///< Of the result.
    int count;             ///< Tone and blend: the channels that it changes. Matrix: rows.
    int stride;            ///< From one channel's constants to the next.
    int first_constant;    ///< Select: its constant, then its picks.
};

struct Program {
    /// The most samples in a tile, at any point of the chain.
    static constexpr int tile_samples = 2048;
    /// Two tiles of floats, and one of stored samples of the widest type.
    static constexpr int shared_bytes = tile_samples * (2 * 4 + 8);
    static constexpr int threads = 256;

    const Instruction* instructions;
    const float* constants;  ///< Starts with each output channel's source, as in Copies.
    int instruction_count;
    int source_channels;
    int tile_pixels;
};

}  // namespace pixweld::device
