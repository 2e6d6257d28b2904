// What the engines for frames are given: images in any format, whose size may change. Shared with the host.
#pragma once

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

struct Frame {
    Surface planes[3];

    /// Later planes are spaced as the second and the third.
    PIXWELD_DEVICE Surface plane(int n) const {
        if (n < 2) return n == 0 ? planes[0] : planes[1];
        return {planes[2].data + (n - 2) * (planes[2].data - planes[1].data), planes[2].pitch};
    }
};

struct FrameJob {
    static constexpr int inline_capacity = 32;

    Frame source;  ///< Its row 0 may lie before the memory that it has.
    Frame target;
    int width;  ///< Of the whole source, as is the height.
    int height;
    int top;  ///< The rows that the source has.
    int bottom;
    int first_row;  ///< The row of the result that the target starts with.
    int rows;       ///< Of the target.
    Word first_tile;
    Word across;      ///< Tiles or strips in a row of them.
    Word reciprocal;  ///< (2^32 - 1) / `across`.
    int result_width;

    PIXWELD_DEVICE TilePlace place_of(Word index) const { return place_in_grid(index, across, reciprocal); }
};

/// Four consecutive results along an axis, and all sources that any of them has a tap on. Each source has
/// four weights, one for each result and 0 where there is no tap. A table is such groups, and then their
/// weights. The rows of a team are in groups of two.
struct alignas(16) TapGroup {
    static constexpr int results = 4;

    int first;
    int count;
    Word weights;  ///< Where they are, from the table's start, in the size of one source's.
    Word unused;
};

struct ResizeJob : FrameJob {
    /// For each group of columns, the first of the `sources` that its taps lie in. Padded to 16
    /// bytes, and then their weights: those of all groups on their first source, on their second, and so on.
    /// For teams the weights are a table with a TapGroup for each column, which counts in quads of sources.
    const int* columns;
    const TapGroup* lines;
    const int* nearest_columns;  ///< The sources of the result's, if any channels are picked.
    const int* nearest_lines;
    int sources;
    int result_height;
    int strip_groups;  ///< Of the columns that a strip stores.
    int long_sums;
};

struct GatherJob : FrameJob {
    const int* columns;  ///< For each of the result, the source's column, or its row if it is transposed.
    const int* lines;
};

/// The shared memory of a warp whose lanes each exchange `words`.
PIXWELD_CONSTEXPR int exchange_words(int words) { return words == 0 ? 0 : warp_size * words + 4; }

/// A resize holds this many of a warp's walks down the source in shared memory.
inline constexpr int chunks_at_once = 2;

/// Where a resize reduces steeply, up to so many warps make a strip together.
inline constexpr int max_team_warps = 8;

/// The shared memory of such a team, in pairs of sums: the totals of its results, and then for each channel
/// the sums of one walk by each warp, and last each warp's weights.
struct TeamMemory {
    static constexpr int rows = 2;
    static constexpr int columns = warp_size * TapGroup::results;  ///< Of the results, and of a walk.
    static constexpr int batch = 16;  ///< Of the taps along a row. The last may reach beyond the walks.

    int channels;
    int warps;

    /// Two spare ones put the channels in different banks.
    PIXWELD_CONSTEXPR int start_of(int channel) const {
        return columns * channels + channel * (columns * warps + batch + 2);
    }
    PIXWELD_CONSTEXPR int weights_of(int warp) const { return start_of(channels) + warp * warp_size; }
    PIXWELD_CONSTEXPR int floats(bool long_sums) const {
        return (long_sums ? 2 : 1) * rows * weights_of(warps);
    }
};

/// The quads of shared memory that hold eight columns of four rows. The spare one puts the columns that
/// neighbouring lanes want in different banks.
PIXWELD_CONSTEXPR int quads_of_eight(int channels) { return 8 * channels + 1; }

/// What the strips of a resize may need. Each takes in those before it.
enum class Reach {
    one_pass,  ///< Shared memory holds all of a strip's source.
    passes,
    long_sums,  ///< In float64.
};

/// The rows above and below a strip's own, for filters of `radius` after the resize.
PIXWELD_CONSTEXPR int resize_margin(int radius) { return next_multiple(radius, 2); }

/// The first row of the first strip, such that its margin starts a group.
PIXWELD_CONSTEXPR int resize_top(int first_row, int radius) {
    return ((first_row - resize_margin(radius)) & -TapGroup::results) + resize_margin(radius);
}

inline constexpr int gather_rows = 32;

/// A tile of a result that the gather engine turns in shared memory.
struct TurnedTile {
    int channels;
    int sample_size;

    /// A warp reads so many channels in one piece anyway.
    static PIXWELD_CONSTEXPR bool suits(int channels, int planes) {
        return channels < warp_size && planes == 1;
    }

    PIXWELD_CONSTEXPR int columns() const { return larger(64 / sample_size, 16); }
    /// A thread takes one channel of one.
    PIXWELD_CONSTEXPR int rows() const {
        int rows = sample_threads;
        while (rows * channels > sample_threads) rows /= 2;
        return rows;
    }
    /// In words. The spare ones put rows in different banks.
    PIXWELD_CONSTEXPR int stride() const {
        return (columns() * channels * sample_size + larger(sample_size, 4)) / 4;
    }
};

}  // namespace pixweld::device
