// The jobs and kernel parameters of the engines that run neighbourhood filters, and the sizes of their shared
// memory. The host fills in these structs, and sizes each launch with the same functions that the kernels
// use.
#pragma once

#include "pixweld/device/integers.hpp"
#include "pixweld/device/jobs/batch.hpp"

namespace pixweld::device {

/// The block size of the engines that have one thread for each sample.
inline constexpr int sample_threads = 256;

/// The largest side of a filtered image. A position plus its halo and one more step must fit in an int.
inline constexpr int max_filtered_extent = 1 << 30;

/// A tile's position in its job's grid, counted in tiles.
struct TilePlace {
    Word column;
    Word row;
};

/// The column and row of tile `index` in a grid that is `across` tiles wide. `reciprocal` must be (2^32 - 1)
/// / `across`. It replaces a division, which would be a large part of a small tile's work.
PIXWELD_DEVICE TilePlace place_in_grid(Word index, Word across, Word reciprocal) {
    const Word row = Word(Address{index} * reciprocal >> 32);
    const Word column = index - row * across;
    // The reciprocal is rounded down, so `row` may be one too small.
    return column < across ? TilePlace{column, row} : TilePlace{column - across, row + 1};
}

/// An interleaved image, or a band of one, for the sliding-window, separable, tile and direct engines.
struct StencilJob {
    static constexpr int inline_capacity = 48;  ///< The most jobs in an InlineJobs.

    Surface source;
    Surface target;
    int width;
    int height;     ///< The source's height.
    int first_row;  ///< The row of the result that the target's first row receives.
    int rows;       ///< The target's height.
    Word first_tile;
    Word reciprocal;  ///< See `place_in_grid`.

    /// `across` is the number of tiles side by side.
    PIXWELD_DEVICE TilePlace place_of(Word tile, Word across) const {
        return place_in_grid(tile - first_tile, across, reciprocal);
    }
};

/// A kernel's parameters. They hold the constants themselves, except with StoredJobs<StencilJob>, where the
/// constants are in global memory like the jobs.
template <class Jobs, int Constants>
struct StencilArguments {
    Jobs jobs;
    int tile_rows;      ///< The rows of the result in one tile or strip.
    int shared_floats;  ///< The size of a block's shared memory. In the resize engine, that of one warp.
    /// The distance down to the tile that will start when this one ends. Its rows are prefetched.
    int rows_ahead;
    alignas(16) Either<is_same<Jobs, StoredJobs<StencilJob>>, const float*, float[Constants]> constants;
};

/// Whether the tile engine loads and stores pixels of this size in runs of four. See TileTransfer.
PIXWELD_CONSTEXPR bool moves_in_runs(bool all_channel_groups, int pixel_size) {
    return all_channel_groups && pixel_size <= 6;
}

/// A tile's rows are computed in groups of this many.
inline constexpr int row_group = 8;

// The sizes of SlicedMedian: the rows whose bits share a word, the vertically adjacent results that one
// thread computes, and the words that hold one bit of all their windows.
inline constexpr int sliced_rows = 32;
PIXWELD_CONSTEXPR int sliced_stack(int radius) { return radius < 7 ? 4 : 2; }
PIXWELD_CONSTEXPR int sliced_words(int radius) { return radius < 8 ? radius + 1 : 2 * radius + 1; }

/// The stride of a tile's rows in shared memory, where each row holds all planes. It is an odd multiple of 16
/// bytes, so that threads on consecutive rows use different banks.
PIXWELD_CONSTEXPR int tile_row_floats(int planes, int width) { return planes * next_multiple(width, 4) | 4; }

/// The size of a tile, with room for loads that run past the end of its last row. No result uses their
/// values.
PIXWELD_CONSTEXPR int tile_floats(int planes, int width, int rows) {
    return tile_row_floats(planes, width) * rows + 64;
}

}  // namespace pixweld::device
