// Runs several frame or resize engines on the same source in one kernel.
//
// Each block takes its share of every engine's tiles. All engines move down the image at about the same pace,
// so the rows that one has fetched are in the cache for the others, and memory is read only once.
#pragma once

#include "pixweld/device/engines/common/block.hpp"

namespace pixweld::device {

/// How an engine's tiles are spread over the grid, which has at least as many blocks as the engine has tiles.
struct TileShare {
    Word count;      ///< The engine's tiles.
    Word last_step;  ///< Tiles for each block, in units of 2^-32, minus one unit so that a ratio of 1 fits.
};

/// `Second` may be a MultiOutput itself. Both engines must have the same block size.
template <class First, class Second>
struct MultiOutput {
    static constexpr int threads = First::threads;
    static_assert(threads == Second::threads, "engines that share a kernel need blocks of one size");

    struct Arguments {
        TileShare first_share;
        TileShare second_share;
        typename First::Arguments first;
        typename Second::Arguments second;
    };

    static PIXWELD_DEVICE void run(const Arguments& arguments, Word block = blockIdx.x) {
        take_share<First>(arguments.first, arguments.first_share, block);
        __syncthreads();
        take_share<Second>(arguments.second, arguments.second_share, block);
    }

private:
    /// Runs the engine on the tile that falls to this block, if any does. That is so where block * step
    /// reaches the next whole number before the next block.
    template <class Engine>
    static PIXWELD_DEVICE void take_share(const typename Engine::Arguments& arguments, TileShare share,
                                          Word block) {
        const Address step = Address{share.last_step} + 1;
        const auto own = Word(block * step >> 32);
        if (own < share.count && own < (block + 1) * step >> 32) Engine::run(arguments, own);
    }
};

}  // namespace pixweld::device
