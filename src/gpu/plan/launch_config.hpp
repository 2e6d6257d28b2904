// The result of planning for a GPU: a chain, the engine that runs it as one kernel, and how that engine
// divides the work among threads. These are plain values that need no GPU. No choice made here changes a
// result.
#pragma once

#include "ir/op_chain.hpp"

namespace pixweld {

class Engine;

/// What planning needs to know about a GPU. The defaults are an H100's.
struct GpuLimits {
    int multiprocessors = 132;
    int shared_per_block = 227 << 10;           ///< Bytes of shared memory.
    int shared_per_multiprocessor = 228 << 10;  ///< Bytes of shared memory.
};

/// An engine and its settings for one chain. Each engine uses only some of the members. Most of them become
/// template arguments of its shape in the kernel library, such as device::TileShape.
struct LaunchConfig {
    const Engine* engine = nullptr;

    /// Estimated instruction slots for each pixel of the chain, not counting waits for memory.
    double cost = 0;

    int width = 0;     ///< Pixels across a tile, or in the run of one lane of a strip.
    int rows = 0;      ///< The height of a tile, or the typical height of a strip.
    int threads = 0;   ///< Threads in a block.
    int max_rows = 0;  ///< The greatest height of a strip. Each launch chooses its own height up to this.
    int unroll = 1;    ///< Rows in one iteration of the loop down a strip.

    /// How far ahead loads are issued: in rows of a strip, or in tiles for each multiprocessor.
    int prefetch = 0;

    /// The image's channels in one tile, where the chain is widened, or in one strip of a resize.
    int channels = 1;

    int run_length = 4;    ///< Horizontally adjacent results that a thread computes together.
    int stack_height = 1;  ///< Vertically adjacent results that a thread computes together.
    int piece_rows = 0;    ///< Rows of a dense convolution's weights for each load of the tile, or 0 for all.

    /// Words of shared memory for each lane, through which the lanes of a warp exchange samples.
    int exchange_words = 0;

    /// Whether a strip of a resize may be wider than its warp, which then stores it in several rounds.
    bool has_rounds = false;
};

/// One GPU kernel. It reads what the kernel before it has written. The first kernel, and one whose engine
/// `reads_original_input`, read the input of the whole chain.
struct FusedKernel {
    OpChain chain;
    LaunchConfig config;

    const Engine& engine() const { return *config.engine; }
};

}  // namespace pixweld
