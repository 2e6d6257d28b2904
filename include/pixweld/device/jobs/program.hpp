// A pointwise chain encoded as data, which engines/pointwise/interpreter.hpp executes. The host fills in
// these structs, and keeps the arrays that they point to alive until the kernel has finished.
#pragma once

#include "pixweld/device/arithmetic/alpha_mode.hpp"
#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// One pointwise operation.
struct Instruction {
    enum Kind : int { tone, matrix, select, blending };

    Kind kind;
    int function;          ///< Tone and blend: the index in ToneFunctions or BlendFunctions.
    AlphaMode alpha_mode;  ///< For a matrix, anything but `none` means premultiplied alpha.
    int channels;          ///< The number of channels after this instruction.
    int count;   ///< Tone and blend: the number of channels that it changes. Matrix: the number of rows.
    int stride;  ///< The distance from one channel's constants to the next channel's.
    /// Index into Program::constants. A selection has its fill value there, and then its picks.
    int first_constant;
};

struct Program {
    /// The most samples that a tile may have at any point of the chain.
    static constexpr int tile_samples = 2048;
    /// Room for two tiles of floats, and one tile of stored samples of the widest type.
    static constexpr int shared_bytes = tile_samples * (2 * 4 + 8);
    static constexpr int threads = 256;

    const Instruction* instructions;
    /// Starts with one entry for each output channel, with the meaning that it has in Copies.
    const float* constants;
    int instruction_count;
    int source_channels;
    int tile_pixels;  ///< The pixels that one block processes.
};

}  // namespace pixweld::device
