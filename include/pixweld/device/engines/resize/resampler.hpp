// The resampler with which a single warp computes one strip of a resize's result. It needs no block-wide
// barrier.
//
// It computes four rows at a time. First the lanes walk down the source, and put the column sums for those
// four rows into shared memory. Then each lane sums along the rows for its four result columns, so every
// weight serves four rows.
#pragma once

#include "pixweld/device/engines/common/prefetch_loop.hpp"
#include "pixweld/device/engines/resize/resize_strip.hpp"

namespace pixweld::device {

/// For the template parameters see ResizeStrip. `All` in its functions is a `Totals`.
template <class Source, class Front, class Traits, int Halo, class Config>
class Resampler {
    using Geometry = ResizeStrip<Source, Front, Traits, Halo, Config>;
    using OwnTaps = typename Geometry::OwnTaps;

public:
    static constexpr int rows = TapGroup::results;
    template <class Sum>
    using Totals = Sums<Sum, Geometry::summed, Traits>;

    PIXWELD_DEVICE Resampler(const Geometry& strip, Word* shared)
        : strip_(strip), column_sums_{reinterpret_cast<Quad*>(shared)} {}

    // If shared memory holds the column sums of the whole strip, one `fill` serves any number of calls of
    // `sum_along`.
    template <class All>
    PIXWELD_DEVICE void fill(const TapGroup taps) const {
        fill<All>(taps, strip_.first_quad, strip_.end_quad);
    }
    template <class All>
    PIXWELD_DEVICE void sum_along(const OwnTaps own, All& sums) const {
        sum_along(own, strip_.first_quad, strip_.end_quad, sums);
    }

    /// Computes the lane's results for the four rows whose vertical taps are `taps`. A strip that shared
    /// memory cannot hold at once takes several passes.
    template <class All>
    PIXWELD_DEVICE void resample(const TapGroup taps, const OwnTaps own, All& sums) const {
        int first = strip_.first_quad;
        PIXWELD_NO_UNROLL
        do {
            const int end = smaller(first + chunks_at_once * Geometry::chunk, strip_.end_quad);
            __syncwarp();
            fill<All>(taps, first, end);
            sum_along(own, first, end, sums);
            first = end;
        } while (Config::capability != ResizeCapability::one_pass && first < strip_.end_quad);
    }

    /// Stores the lane's results in shared memory, for `stored_results`.
    template <class All>
    PIXWELD_DEVICE void store_results(const All& sums) const {
        __syncwarp();
        PIXWELD_UNROLL
        for (int n = 0; n < rows; ++n) column_sums_.store(lane_index(), n, sums.finished(n));
    }

    /// The lane's results in row `index` of the four.
    template <class Sum>
    PIXWELD_DEVICE typename Geometry::Line stored_results(int index) const {
        return column_sums_.load(rows * lane_index() + index);
    }

private:
    using Reader = typename Geometry::Reader;
    static constexpr int weights_in_flight = 4;

    /// Puts the column sums for the source's quads from `first` up to `end` into shared memory.
    template <class All>
    PIXWELD_DEVICE void fill(const TapGroup taps, int first, int end) const {
        int quad = first;
        PIXWELD_NO_UNROLL
        do {
            sum_down<All>(taps, quad, smaller(end - quad, Geometry::chunk), quad - first);
            quad += Geometry::chunk;
        } while (quad < end);
        __syncwarp();
    }

    /// One walk down the source, for `count` quads from `first` on. They go to shared memory from `slot` on.
    template <class All>
    PIXWELD_DEVICE void sum_down(const TapGroup taps, int first, int count, int slot) const {
        const int begin = strip_.first_line(taps), end = strip_.end_line(taps);
        // The last term is always 0. Without it the compiler loads the first weight once for all walks, and
        // waits for it too early.
        const Quad* const weights = reinterpret_cast<const Quad*>(strip_.job.lines) +
                                    (taps.weights + (begin - taps.first) + Word(slot) / 256);
        const int quad = Geometry::own_quad();
        const Strip walked = strip_.source_strip(first);
        const Reader source(strip_.job, Geometry::own_x(first, count));
        typename Geometry::FrontWalk walk(walked, begin, end - begin, strip_.constants);
        Geometry::prefetch_first_rows(source, walk);

        using Loaded = WithWeights<typename Reader::Loaded>;
        using Read = WithWeights<typename Reader::Row>;
        All sums;
        for_each_loaded<Config::depth>(
            walk.steps,
            [&](int step) {
                return Loaded{source.load(walk.row_at(step)), load_weights(weights + Geometry::tap_at(step))};
            },
            [&](const Loaded& loaded, int step) {
                return Read{source.decode(loaded.value, walk.row_at(step)), loaded.weights};
            },
            [&](const Read& read, int step) {
                walk.push(read.value, step, [&](const typename Geometry::Row& row) {
                    sums.template add_source</*SameWeights=*/true>(read.weights, row);
                });
            });
        if (Word(quad) >= Word(count)) return;
        PIXWELD_UNROLL
        for (int n = 0; n < Geometry::group; ++n) column_sums_.store(slot + quad, n, sums.transposed(n));
    }

    /// Adds the horizontal taps that fall on the quads from `first_quad` up to `end_quad`.
    template <class All>
    PIXWELD_DEVICE void sum_along(const OwnTaps own, int first_quad, int end_quad, All& sums) const {
        // Find the part of the group's taps whose column sums are in shared memory.
        constexpr bool whole = Config::capability == ResizeCapability::one_pass;
        const int first = first_quad * Geometry::group;
        const int begin = whole ? own.first : larger(own.first, first);
        const int slot = begin - first;
        const int count = whole ? strip_.job.sources
                                : smaller(own.first - first + strip_.job.sources,
                                          (end_quad - first_quad) * Geometry::group) -
                                      slot;
        if (!whole && count <= 0) return;
        const Quad* const weights = own.weights + Offset{begin - own.first} * strip_.groups;
        for_each_loaded<weights_in_flight>(
            count, [&](int step) { return load_weights(weights + Word(step) * Word(strip_.groups)); },
            [](const Quad& loaded, int /*step*/) { return loaded; },
            [&](const Quad& loaded, int step) {
                sums.template add_source</*SameWeights=*/false>(loaded, column_sums_.load(slot + step));
            });
    }

    Geometry strip_;
    ColumnSumBuffer<typename Geometry::Line> column_sums_;
};

}  // namespace pixweld::device
