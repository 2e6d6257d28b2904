// What the engines for filters are given, and the sizes of their shared memory. Shared with the host.
#pragma once

#include "pixweld/device/jobs/batch.hpp"

namespace pixweld::device {

inline constexpr int warp_size = 32;

/// In a block of the engines that have a thread for each sample.
inline constexpr int sample_threads = 256;

/// So that a position with its halo, and a step beyond, fits in an int.
inline constexpr int max_filtered_extent = 1 << 30;

struct TilePlace {
    Word column;
    Word row;
};

/// `reciprocal` is (2^32 - 1) / `across`. A division would be a good part of a small tile's work.
PIXWELD_DEVICE TilePlace place_in_grid(Word index, Word across, Word reciprocal) {
    const Word row = Word(Address{index} * reciprocal >> 32);
    const Word column = index - row * across;
    return column < across ? TilePlace{column, row} : TilePlace{column - across, row + 1};
}

struct StencilJob {
    static constexpr int inline_capacity = 48;

    Surface source;
    Surface target;
    int width;
    int height;     ///< Of the source.
    int first_row;  ///< The row of the result that the target starts with.
    int rows;       ///< Of the target.
    Word first_tile;
    Word reciprocal;  ///< See `place_in_grid`.

    /// `across` is the number of tiles in a row of them.
    PIXWELD_DEVICE TilePlace place_of(Word tile, Word across) const {
        return place_in_grid(tile - first_tile, across, reciprocal);
    }
};

/// The constants are among the kernel's parameters, unless they lie in memory with jobs of type StencilJob.
template <class Jobs, int Constants>
struct StencilArguments {
    Jobs jobs;
    int tile_rows;
    int shared_floats;
    int rows_ahead;  ///< How far down a tile lies that starts when this one ends.
    alignas(16) Either<is_same<Jobs, StoredJobs<StencilJob>>, const float*, float[Constants]> constants;
};

/// Whether a tile moves pixels of this size in runs of four. See TileTransfer.
PIXWELD_CONSTEXPR bool moves_in_runs(bool all_bands, int pixel_size) { return all_bands && pixel_size <= 6; }

/// A tile's rows are made in groups of this many.
inline constexpr int row_group = 8;

PIXWELD_CONSTEXPR int smaller(int a, int b) { return a < b ? a : b; }
PIXWELD_CONSTEXPR int larger(int a, int b) { return a < b ? b : a; }

PIXWELD_CONSTEXPR int next_multiple(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

PIXWELD_CONSTEXPR int divide_down(int value, int divisor) {
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

// See SlicedMedian: the rows in a word, the results above each other that a thread makes, and their words.
inline constexpr int sliced_rows = 32;
PIXWELD_CONSTEXPR int sliced_stack(int radius) { return radius < 7 ? 4 : 2; }
PIXWELD_CONSTEXPR int sliced_words(int radius) { return radius < 8 ? radius + 1 : 2 * radius + 1; }

/// Groups of constants start at multiples of 16 bytes, so that weights can be loaded four at a time.
PIXWELD_CONSTEXPR int padded(int count) { return next_multiple(count, 4); }

/// From one row of a tile to the next, where each row holds all planes. It is an odd number of 16-byte
/// groups, so that threads on consecutive rows meet different banks.
PIXWELD_CONSTEXPR int tile_row_floats(int planes, int width) { return planes * next_multiple(width, 4) | 4; }

/// With room for loads that run past the last row's end, and whose values no result uses.
PIXWELD_CONSTEXPR int tile_floats(int planes, int width, int rows) {
    return tile_row_floats(planes, width) * rows + 64;
}

}  // namespace pixweld::device
