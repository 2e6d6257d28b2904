// The jobs of the frame, resize and gather engines, and the layout of their shared memory. A "frame" is an
// image in any memory format, which may have several planes. The host fills in these structs, and sizes each
// launch with the same functions that the kernels use.
#pragma once

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

struct Frame {
    Surface planes[3];

    /// Planes after the third follow at the same spacing as that between the second and the third.
    PIXWELD_DEVICE Surface plane(int n) const {
        if (n < 2) return n == 0 ? planes[0] : planes[1];
        return {planes[2].data + (n - 2) * (planes[2].data - planes[1].data), planes[2].pitch};
    }
};

/// An image for the frame engine, and the base of the jobs of the resize and gather engines.
struct FrameJob {
    static constexpr int inline_capacity = 32;  ///< The most jobs in an InlineJobs.

    Frame source;  ///< Addresses row 0 of the whole image, even if only the rows from `top` on are in memory.
    Frame target;
    int width;  ///< `width` and `height` are those of the whole source image.
    int height;
    int top;  ///< The source's rows from `top` up to `bottom` are in memory.
    int bottom;
    int first_row;  ///< The row of the result that the target's first row receives.
    int rows;       ///< The target's height.
    Word first_tile;
    Word across;      ///< The number of tiles or strips side by side.
    Word reciprocal;  ///< (2^32 - 1) / `across`: see `place_in_grid`.
    int result_width;

    PIXWELD_DEVICE TilePlace place_of(Word index) const { return place_in_grid(index, across, reciprocal); }
};

/// The taps of four consecutive results along one axis of a resize. `first` and `count` span all source
/// positions that any of the four reads. Each of those positions has four weights, one for each result, with
/// 0 where that result has no tap. A table holds all its groups first, and then their weights. The
/// cooperative resampler's table of rows has groups of two instead of four.
struct alignas(16) TapGroup {
    static constexpr int results = 4;

    int first;
    int count;
    Word weights;  ///< Offset of the weights from the table's start, in units of one position's weights.
    Word unused;
};

struct ResizeJob : FrameJob {
    /// The table for the horizontal axis. It starts with the first source column of each group of four result
    /// columns, padded to 16 bytes. Every group reads `sources` columns from there. The weights follow: those
    /// of all groups for their first source column, then for their second, and so on. For the cooperative
    /// resampler the weights are instead a table with a TapGroup for each result column, which counts source
    /// columns in fours.
    const int* columns;
    const TapGroup* lines;  ///< The table for the vertical axis.
    /// The nearest source column of each result column, if any channels are copied rather than summed.
    const int* nearest_columns;
    const int* nearest_lines;  ///< The nearest source row of each result row, likewise.
    int sources;               ///< The source columns that each group of result columns reads.
    int result_height;
    int strip_groups;  ///< The number of groups of four columns that a strip stores.
    int long_sums;     ///< Not 0 if the sums must be computed in float64.
};

struct GatherJob : FrameJob {
    /// For each column of the result, its source column, or its source row if the image is transposed.
    const int* columns;
    const int* lines;  ///< For each row of the result, its source row, or its source column if transposed.
};

/// The words of shared memory through which a warp exchanges `words` words for each of its threads. The four
/// spare words cover the one that `store_staged` reads beyond its bytes, and keep a 16-byte alignment.
PIXWELD_CONSTEXPR int exchange_words(int words) { return words == 0 ? 0 : warp_size * words + 4; }

/// A resize holds this many chunks in shared memory. A chunk is the source columns that a warp sums in one
/// walk down the source.
inline constexpr int chunks_at_once = 2;

/// In a steep reduction, up to this many warps cooperate on one strip.
inline constexpr int max_cooperating_warps = 8;

/// The layout of the cooperative resampler's shared memory, in pairs of sums (one sum for each of two rows).
/// First come the totals of the results, then for each channel the column sums of every warp's chunk, and
/// last each warp's weights.
struct CooperativeMemory {
    static constexpr int rows = 2;
    /// The most columns in a strip of the result, and in one warp's chunk of the source.
    static constexpr int columns = warp_size * TapGroup::results;
    /// Horizontal taps are read in batches of this many. The last batch may extend beyond the chunks.
    static constexpr int batch = 16;

    int channels;
    int warps;

    /// Where a channel's column sums start. Two spare pairs put the channels in different banks.
    PIXWELD_CONSTEXPR int start_of(int channel) const {
        return columns * channels + channel * (columns * warps + batch + 2);
    }
    PIXWELD_CONSTEXPR int weights_of(int warp) const { return start_of(channels) + warp * warp_size; }
    /// The total size in floats. A float64 sum takes two.
    PIXWELD_CONSTEXPR int floats(bool long_sums) const {
        return (long_sums ? 2 : 1) * rows * weights_of(warps);
    }
};

/// The quads (four floats) of shared memory that hold eight columns of four rows. One spare quad puts the
/// columns that neighbouring threads read in different banks.
PIXWELD_CONSTEXPR int quads_per_eight_columns(int channels) { return 8 * channels + 1; }

/// What a resize kernel is compiled to handle. Each value includes those before it.
enum class ResizeCapability {
    one_pass,   ///< Shared memory holds all source columns of a strip at once.
    passes,     ///< A strip's source columns may go through shared memory in several parts.
    long_sums,  ///< Sums with many taps are also supported, and are computed in float64.
};

/// The extra rows that a strip computes above and below its own, for filters of `radius` after the resize.
PIXWELD_CONSTEXPR int resize_margin(int radius) { return next_multiple(radius, 2); }

/// The first row of the first strip, chosen so that its margin starts at the first row of a TapGroup.
PIXWELD_CONSTEXPR int resize_top(int first_row, int radius) {
    return ((first_row - resize_margin(radius)) & -TapGroup::results) + resize_margin(radius);
}

/// The rows of the result that one block of the gather engine copies, unless it transposes through a tile.
inline constexpr int gather_rows = 32;

/// The size of the tile through which the gather engine transposes an image in shared memory.
struct TransposedTile {
    int channels;
    int sample_size;

    /// Whether the tile is worth using. With 32 or more channels a warp's reads are contiguous without it.
    static PIXWELD_CONSTEXPR bool is_worthwhile(int channels, int planes) {
        return channels < warp_size && planes == 1;
    }

    PIXWELD_CONSTEXPR int columns() const { return larger(64 / sample_size, 16); }
    /// Each thread handles one channel of one row.
    PIXWELD_CONSTEXPR int rows() const {
        int rows = sample_threads;
        while (rows * channels > sample_threads) rows /= 2;
        return rows;
    }
    /// The distance between rows, in words. The padding puts the rows in different banks.
    PIXWELD_CONSTEXPR int stride() const {
        return (columns() * channels * sample_size + larger(sample_size, 4)) / 4;
    }
};

}  // namespace pixweld::device
