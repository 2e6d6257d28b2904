// Where one strip of a resize's result has its source, whoever makes the sums.
#pragma once

#include "pixweld/device/engines/frame/ingest.hpp"
#include "pixweld/device/engines/frame/strip_pipeline.hpp"
#include "pixweld/device/engines/resize/resize_sums.hpp"

namespace pixweld::device {

/// See Resize. The strip has `Halo` more groups of columns on either side.
template <class Source, class Front, class Known, int Halo, class Layout>
class ResizeStrip {
public:
    static constexpr int group = TapGroup::results;
    using Reader = Ingest<Source, group, Layout::source_aligned>;
    using FrontWalk = typename Front::template Walk<typename Reader::Row, true>;
    using Row = typename FrontWalk::Result;

    static constexpr int summed = Row::channels - Known::picked;
    using Line = FloatRow<group, summed>;

    static constexpr int front_halo = Front::halo_lanes(group);
    /// The quads that one walk down the source gives.
    static constexpr int chunk = warp_size - 2 * front_halo;
    /// So far does a walk ask the cache for rows.
    static constexpr int rows_ahead = Layout::depth + 16;

    PIXWELD_DEVICE ResizeStrip(const ResizeJob& whole, int first, Word* words, const float* front_constants)
        : job(whole),
          first_group(first),
          groups((Word(job.result_width) + group - 1) / group),
          exchange(words),
          constants(front_constants) {
        const int left = job.columns[larger(first_group, 0)];
        const int right = job.columns[last_group()];
        // A flip takes the source from the right.
        first_quad = Word(smaller(left, right)) / group;
        end_quad = (Word(larger(left, right)) + job.sources + group - 1) / group;
    }

    PIXWELD_DEVICE int last_group() const {
        return smaller(first_group + job.strip_groups + 2 * Halo, groups) - 1;
    }

    PIXWELD_DEVICE Word inside(int any_group) const { return smaller(larger(any_group, 0), last_group()); }

    PIXWELD_DEVICE const Quad* column_weights(Word skipped = 0) const {
        return reinterpret_cast<const Quad*>(job.columns) + ((Word(groups) + 3) / 4 + skipped);
    }

    /// The taps of a group of columns. The weights on each next source are `groups` further.
    struct OwnTaps {
        int first;
        const Quad* weights;
    };

    PIXWELD_DEVICE OwnTaps own_taps(int wanted_group) const {
        const Word own = inside(wanted_group);
        return {job.columns[own], column_weights(own)};
    }

    // The rows to walk. A band has the sources of its own rows only, and what the filters need around them.
    PIXWELD_DEVICE int first_line(const TapGroup taps) const {
        return larger(taps.first, job.top > 0 ? job.top + Front::radius_y : 0);
    }
    PIXWELD_DEVICE int end_line(const TapGroup taps) const {
        return smaller(taps.first + taps.count,
                       job.bottom < job.height ? job.bottom - Front::radius_y : job.height);
    }

    /// The source's tap that a `step` of a walk finishes.
    static PIXWELD_DEVICE int tap_at(int step) {
        return Front::radius_y > 0 ? larger(step - 2 * Front::radius_y, 0) : step;
    }

    // For a walk that gives `count` quads from `first` on.
    PIXWELD_DEVICE Strip walked(int first) const {
        return strip_at<group>((first - front_halo) * group, job.width, job.height, exchange);
    }
    static PIXWELD_DEVICE int own_quad() { return lane_index() - front_halo; }
    static PIXWELD_DEVICE int own_x(int first, int count) {
        return (first + smaller(own_quad(), count + front_halo - 1)) * group;
    }

    /// Those that the first loads do not take. The lanes share them out, so that one instruction asks for
    /// eight.
    template <class AnyReader>
    static PIXWELD_DEVICE void ask_for_early_rows(const AnyReader& source, const FrontWalk& walk) {
        PIXWELD_UNROLL
        for (int step = Layout::depth; step < rows_ahead; step += 8)
            source.ask_for(walk.row_at(smaller(step + lane_index() % 8, walk.steps - 1)));
    }

    /// The source's columns that the lane's picked channels are from.
    struct Nearest {
        int columns[group];
    };

    PIXWELD_DEVICE Nearest nearest() const {
        Nearest own = {};
        PIXWELD_UNROLL
        for (int n = 0; n < group && Known::picked > 0; ++n) {
            const int x = (first_group + lane_index()) * group + n;
            own.columns[n] = job.nearest_columns[smaller(larger(x, 0), job.result_width - 1)];
        }
        return own;
    }

    /// The lane's pixels in row `y` of the result, from their `sums`.
    PIXWELD_DEVICE Row with_picked(const Line& sums, [[maybe_unused]] const Nearest& own,
                                   [[maybe_unused]] int y) const {
        if constexpr (Known::picked == 0) {
            return sums;
        } else {
            static_assert(!Front::filters);
            using Single = Ingest<Source, 1, Layout::source_aligned>;
            const auto source = [&](int n) { return Single(job, own.columns[n]); };
            const Single sources[group] = {source(0), source(1), source(2), source(3)};
            typename Single::Loaded loaded[group];
            PIXWELD_UNROLL
            for (int n = 0; n < group; ++n) loaded[n] = sources[n].load(job.nearest_lines[y]);
            Row row;
            PIXWELD_UNROLL
            for (int n = 0; n < group; ++n) {
                const auto nearest =
                    Front::apply(sources[n].decode(loaded[n], job.nearest_lines[y]), constants);
                PIXWELD_UNROLL
                for (int channel = 0; channel < Row::channels; ++channel)
                    row.values[channel][n] =
                        channel < summed ? sums.values[channel][n] : nearest.values[channel][0];
            }
            return row;
        }
    }

    const ResizeJob& job;
    int first_group;  ///< Of the strip's columns, with their halo.
    int groups;       ///< Of the result's columns.
    Word* exchange;
    const float* constants;
    int first_quad;  ///< Of all that the strip has taps on.
    int end_quad;
};

}  // namespace pixweld::device
