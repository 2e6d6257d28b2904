// From the source of a resize to the sums of one strip of its result.
//
// A warp makes its strip of the result four rows at a time. First its lanes walk down the source, and sum
// those rows into shared memory. Then each lane sums along them for four columns, so every weight serves four
// rows.
//
// A steep reduction has too few results for that to fill a GPU. Its strips are made by teams of warps, which
// share out the walks, and whose threads each sum along for one column and one channel.
#pragma once

#include "pixweld/device/engines/ingest.hpp"
#include "pixweld/device/engines/leg.hpp"
#include "pixweld/device/engines/resize_sums.hpp"

namespace pixweld::device {

/// See Resize. The strip has `Halo` more groups of columns on either side.
template <class Source, class Front, class Known, int Halo, class Layout>
class Resampler {
    static constexpr int group = TapGroup::results;
    using Reader = Ingest<Source, group, Layout::source_aligned>;
    using FrontWalk = typename Front::template Walk<typename Reader::Row, true>;

public:
    using Row = typename FrontWalk::Result;
    static constexpr int summed = Row::channels - Known::picked;
    template <class Sum>
    using Totals = Sums<Sum, summed, Known>;

    PIXWELD_DEVICE Resampler(const ResizeJob& job, int first_group, Word* exchange, Word* between,
                             const float* constants)
        : job_(job),
          first_group_(first_group),
          groups_((Word(job.result_width) + group - 1) / group),
          exchange_(exchange),
          between_{reinterpret_cast<Quad*>(between)},
          constants_(constants) {
        const int left = job.columns[larger(first_group, 0)];
        const int right = job.columns[last_group()];
        // A flip takes the source from the right.
        first_quad_ = Word(smaller(left, right)) / group;
        end_quad_ = (Word(larger(left, right)) + job.sources + group - 1) / group;
    }

    PIXWELD_DEVICE int last_group() const {
        return smaller(first_group_ + job_.strip_groups + 2 * Halo, groups_) - 1;
    }

    /// The taps of a group of columns.
    struct OwnTaps {
        int first;
        const Quad* weights;
    };

    PIXWELD_DEVICE OwnTaps own_taps(int wanted_group) const {
        const Word own = smaller(larger(wanted_group, 0), last_group());
        return {job_.columns[own],
                reinterpret_cast<const Quad*>(job_.columns) + ((Word(groups_) + 3) / 4 + own)};
    }

    // Where shared memory holds all of the strip's source, it is filled once for any number of groups.
    template <class All>
    PIXWELD_DEVICE void fill(const TapGroup taps) const {
        fill<All>(taps, first_quad_, end_quad_);
    }
    template <class All>
    PIXWELD_DEVICE void sum_along(const OwnTaps own, All& sums) const {
        sum_along(own, first_quad_, end_quad_, sums);
    }

    template <class All>
    PIXWELD_DEVICE void resample(const TapGroup taps, const OwnTaps own, All& sums) const {
        int first = first_quad_;
        PIXWELD_NO_UNROLL
        do {
            const int end = smaller(first + chunks_at_once * chunk, end_quad_);
            __syncwarp();
            fill<All>(taps, first, end);
            sum_along(own, first, end, sums);
            first = end;
        } while (Layout::reach != Reach::one_pass && first < end_quad_);
    }

    /// Leaves the lane's results in shared memory.
    template <class All>
    PIXWELD_DEVICE void keep(const All& sums) const {
        __syncwarp();
        PIXWELD_UNROLL
        for (int n = 0; n < group; ++n) between_.store(lane_index(), n, sums.finished(n));
    }

    static PIXWELD_DEVICE int team_column() { return threadIdx.x / summed; }

    /// Does what `resample` and `keep` would in a lane for each group.
    template <class Sum>
    PIXWELD_DEVICE void resample_as_team(const TapGroup taps, const OwnTaps own) const {
        constexpr int under_way = 16;  // Each weight has little work to hide the wait for the next.
        const int column = team_column(), channel = threadIdx.x % summed;
        const int slot = warp_index<Layout::threads>() * chunk;
        const bool has_column = first_group_ + column / group <= last_group();
        Sum sums[group] = {Known::start, Known::start, Known::start, Known::start};
        PIXWELD_NO_UNROLL
        for (int first = first_quad_; first < end_quad_; first += warps * chunk) {
            const int end = smaller(first + warps * chunk, end_quad_);
            __syncthreads();
            if (first + slot < end)
                sum_down<Totals<Sum>>(taps, first + slot, smaller(end - first - slot, chunk), slot);
            __syncthreads();
            const Reached held = reached(own, first, end);
            if (!has_column || held.count <= 0) continue;
            for_each_loaded<under_way>(
                held.count,
                [&](int step) { return held.weights[Word(step) * Word(groups_)].values[column % group]; },
                [](float weight, int /*step*/) { return weight; },
                [&](float weight, int step) {
                    const Quad rows = between_.load(held.slot + step, channel);
                    PIXWELD_UNROLL
                    for (int n = 0; n < group; ++n) {
                        if (!Known::skips(weight)) add_tap(sums[n], weight, rows.values[n]);
                    }
                });
        }
        __syncthreads();
        PIXWELD_UNROLL
        for (int n = 0; n < group && has_column; ++n)
            between_.sample(column / group * group + n, channel, column % group) =
                Known::finished(float(sums[n]));
        __syncthreads();
    }

    /// The lane's pixels in the `index`-th row that is kept, which is row `y` of the result.
    PIXWELD_DEVICE Row kept_row(int index, [[maybe_unused]] int y) const {
        const Line sums = between_.load(group * lane_index() + index);
        if constexpr (Known::picked == 0) {
            return sums;
        } else {
            static_assert(!Front::filters);
            using Single = Ingest<Source, 1, Layout::source_aligned>;
            const auto source = [&](int n) {
                const int x = (first_group_ + lane_index()) * group + n;
                return Single(job_, job_.nearest_columns[smaller(larger(x, 0), job_.result_width - 1)]);
            };
            const Single sources[group] = {source(0), source(1), source(2), source(3)};
            typename Single::Loaded loaded[group];
            PIXWELD_UNROLL
            for (int n = 0; n < group; ++n) loaded[n] = sources[n].load(job_.nearest_lines[y]);
            Row row;
            PIXWELD_UNROLL
            for (int n = 0; n < group; ++n) {
                const auto nearest =
                    Front::apply(sources[n].decode(loaded[n], job_.nearest_lines[y]), constants_);
                PIXWELD_UNROLL
                for (int channel = 0; channel < Row::channels; ++channel)
                    row.values[channel][n] =
                        channel < summed ? sums.values[channel][n] : nearest.values[channel][0];
            }
            return row;
        }
    }

private:
    using Line = FloatRow<group, summed>;
    static constexpr int warps = Layout::threads / warp_size;
    static constexpr int weights_under_way = 4;
    static constexpr int rows_ahead = Layout::depth + 16;
    static constexpr int front_halo = Front::halo_lanes(group);
    /// The quads that one walk down the source gives.
    static constexpr int chunk = warp_size - 2 * front_halo;

    /// Puts the sums down the source's quads from `first` to `end` into shared memory.
    template <class All>
    PIXWELD_DEVICE void fill(const TapGroup taps, int first, int end) const {
        int quad = first;
        PIXWELD_NO_UNROLL
        do {
            sum_down<All>(taps, quad, smaller(end - quad, chunk), quad - first);
            quad += chunk;
        } while (quad < end);
        __syncwarp();
    }

    /// One walk of those: `count` quads, from `slot` on.
    template <class All>
    PIXWELD_DEVICE void sum_down(const TapGroup taps, int first, int count, int slot) const {
        // A band has the sources of its own rows only, and what the filters need around them.
        const int begin = larger(taps.first, job_.top > 0 ? job_.top + Front::radius_y : 0);
        const int end = smaller(taps.first + taps.count,
                                job_.bottom < job_.height ? job_.bottom - Front::radius_y : job_.height);
        // The last term is 0. Without it the first weight is loaded once for all walks, and awaited too
        // early.
        const Quad* const weights = reinterpret_cast<const Quad*>(job_.lines) +
                                    (taps.weights + (begin - taps.first) + Word(slot) / 256);

        const int quad = lane_index() - front_halo;
        const Strip strip = strip_at<group>((first - front_halo) * group, job_.width, job_.height, exchange_);
        const Reader source(job_, (first + smaller(quad, count + front_halo - 1)) * group);
        FrontWalk walk(strip, begin, end - begin, constants_);
        // The lanes share out the later rows, so that one instruction asks the cache for eight.
        PIXWELD_UNROLL
        for (int step = Layout::depth; step < rows_ahead; step += 8)
            source.ask_for(walk.row_at(smaller(step + lane_index() % 8, walk.steps - 1)));

        using Loaded = Weighed<typename Reader::Loaded>;
        using Read = Weighed<typename Reader::Row>;
        All sums;
        for_each_loaded<Layout::depth>(
            walk.steps,
            [&](int step) {
                const int tap = Front::radius_y > 0 ? larger(step - 2 * Front::radius_y, 0) : step;
                return Loaded{source.load(walk.row_at(step)), load_weights(weights + tap)};
            },
            [&](const Loaded& loaded, int step) {
                return Read{source.decode(loaded.value, walk.row_at(step)), loaded.weights};
            },
            [&](const Read& read, int step) {
                // The walks of a steep reduction are long, and too few to hide the wait for memory.
                if (Layout::team) source.ask_for(walk.row_at(smaller(step + rows_ahead, walk.steps - 1)));
                walk.push(read.value, step, [&](const Row& row) { sums.add_source(read.weights, row); });
            });
        if (Word(quad) >= Word(count)) return;
        PIXWELD_UNROLL
        for (int n = 0; n < group; ++n) between_.store(slot + quad, n, sums.turned(n));
    }

    /// A group's taps on the quads that shared memory holds.
    struct Reached {
        int slot;
        int count;
        const Quad* weights;
    };

    PIXWELD_DEVICE Reached reached(const OwnTaps own, int first_quad, int end_quad) const {
        constexpr bool whole = Layout::reach == Reach::one_pass;
        const int first = first_quad * group;
        const int begin = whole ? own.first : larger(own.first, first);
        const int count = whole ? job_.sources
                                : smaller(own.first - first + job_.sources, (end_quad - first_quad) * group) -
                                      (begin - first);
        return {begin - first, count, own.weights + Offset{count > 0 ? begin - own.first : 0} * groups_};
    }

    template <class All>
    PIXWELD_DEVICE void sum_along(const OwnTaps own, int first_quad, int end_quad, All& sums) const {
        const Reached held = reached(own, first_quad, end_quad);
        if (Layout::reach != Reach::one_pass && held.count <= 0) return;
        for_each_loaded<weights_under_way>(
            held.count, [&](int step) { return load_weights(held.weights + Word(step) * Word(groups_)); },
            [](const Quad& loaded, int /*step*/) { return loaded; },
            [&](const Quad& loaded, int step) { sums.add_source(loaded, between_.load(held.slot + step)); });
    }

    const ResizeJob& job_;
    int first_group_;  ///< Of the strip's columns, with their halo.
    int groups_;       ///< Of the result's columns.
    Word* exchange_;
    Between<Line> between_;
    const float* constants_;
    int first_quad_;  ///< Of all that the strip has taps on.
    int end_quad_;
};

}  // namespace pixweld::device
