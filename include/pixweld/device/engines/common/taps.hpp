// Weighted sums over samples in shared memory. A thread computes many neighbouring results at once, so it
// loads each sample only once for a whole batch of taps. Loads may run past the last tap: see `tile_floats`.
#pragma once

#include "pixweld/device/engines/common/planes.hpp"

namespace pixweld::device {

/// The taps in one unrolled iteration of a sum's loop.
inline constexpr int taps_per_batch = 16;

/// Horizontal sums for `Count` consecutive cells. There are at most `MaxTaps` taps, which are `Step` cells
/// apart.
template <int Count, int MaxTaps, int Step = 1>
struct RowSums {
    float (&sums)[Count];
    const float* samples;
    const float* batch;  ///< The first sample of the current batch of taps.
    float window[Count + taps_per_batch * Step];

    PIXWELD_DEVICE void begin(int first_tap) { batch = samples + first_tap * Step; }

    /// The number of cells that have been loaded by the time `tap` is added. A small window is loaded all at
    /// once, well ahead of its use.
    static PIXWELD_CONSTEXPR int loaded_by(int tap) {
        return tap < 0 ? 0
                       : next_multiple(Count + (Step > 1                    ? tap * Step
                                                : MaxTaps <= taps_per_batch ? MaxTaps - 1
                                                                            : taps_per_batch),
                                       4);
    }

    PIXWELD_DEVICE void load_for(int tap) {
        PIXWELD_UNROLL
        for (int first = loaded_by(tap - 1); first < loaded_by(tap); first += 4) {
            const Quad quad = Quad::load(batch + first);
            PIXWELD_UNROLL
            for (int n = 0; n < 4; ++n) window[first + n] = quad.values[n];
        }
    }

    PIXWELD_DEVICE void add(int tap, float weight) {
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) sums[n] = multiply_add(weight, window[tap * Step + n], sums[n]);
    }
};

/// Vertical sums for a group of rows that is four cells wide. `load(row)` returns the four cells of a row.
template <class Load>
struct ColumnSums {
    Quad (&sums)[row_group];
    const Load& load;
    int batch;  ///< The first tap of the current batch.
    Quad window[row_group + taps_per_batch];

    PIXWELD_DEVICE void begin(int first_tap) {
        batch = first_tap;
        PIXWELD_UNROLL
        for (int n = 0; n < row_group - 1; ++n) window[n] = load(batch + n);
    }

    PIXWELD_DEVICE void load_for(int tap) { window[tap + row_group - 1] = load(batch + tap + row_group - 1); }

    PIXWELD_DEVICE void add(int tap, float weight) {
        PIXWELD_UNROLL
        for (int n = 0; n < 4 * row_group; ++n) {
            float& sum = sums[n / 4].values[n % 4];
            sum = multiply_add(weight, window[tap + n / 4].values[n % 4], sum);
        }
    }
};

/// Adds an odd number of taps, at most `MaxTaps`. They go in whole batches, and then a last batch that may
/// have one tap more. `Sums` is a RowSums or a ColumnSums. `SkipsZeros` leaves out the taps of weight zero.
template <int MaxTaps, bool SkipsZeros, class Sums>
PIXWELD_DEVICE void add_taps(Sums sums, const float* weights, int taps) {
    int first = 0;
    Quad four;
    const auto add_tap = [&](int tap) {
        if (tap % 4 == 0) four = Quad::load(weights + first + tap);
        const float weight = four.values[tap % 4];
        sums.load_for(tap);
        if (!SkipsZeros || weight != 0) sums.add(tap, weight);
    };
    if constexpr (MaxTaps > taps_per_batch + 1) {
        PIXWELD_NO_UNROLL
        for (; first < (taps - 2) / taps_per_batch * taps_per_batch; first += taps_per_batch) {
            sums.begin(first);
            PIXWELD_UNROLL
            for (int tap = 0; tap < taps_per_batch; ++tap) add_tap(tap);
        }
        first = (taps - 2) / taps_per_batch * taps_per_batch;
    }
    sums.begin(first);
    add_tap(0);
    PIXWELD_UNROLL
    for (int tap = 1; tap < (MaxTaps < taps_per_batch ? MaxTaps : taps_per_batch); tap += 2) {
        if (first + tap == taps) return;
        add_tap(tap);
        add_tap(tap + 1);
    }
}

/// Filters `Count` consecutive cells horizontally. `samples` is the first cell of the first window.
template <class Line, int Step, int Count>
PIXWELD_DEVICE void sum_along_row(const float* samples, const float* constants, float (&results)[Count]) {
    PIXWELD_UNROLL
    for (int n = 0; n < Count; ++n) results[n] = Line::start;
    add_taps<2 * Line::radius_x + 1, /*SkipsZeros=*/false>(
        RowSums<Count, 2 * Line::radius_x + 1, Step>{results, samples}, Line::weights(constants),
        2 * Line::actual_radius(constants) + 1);
}

/// Filters four columns vertically, and stores a group of rows that are `Stride` floats apart.
template <class Line, int Stride, class Load>
PIXWELD_DEVICE void sum_down_columns(const Load& load, const float* constants, float* target) {
    Quad results[row_group];
    PIXWELD_UNROLL
    for (int n = 0; n < 4 * row_group; ++n) results[n / 4].values[n % 4] = Line::start;
    add_taps<2 * Line::radius_y + 1, /*SkipsZeros=*/false>(
        ColumnSums<Load>{results, load}, Line::weights(constants), 2 * Line::actual_radius(constants) + 1);
    PIXWELD_UNROLL
    for (int n = 0; n < row_group; ++n) results[n].store(target + n * Stride);
}

}  // namespace pixweld::device
