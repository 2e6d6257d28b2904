// The geometry of one strip of a resize: which source columns, rows and weights it needs. Both resamplers use
// it. For "group" and "quad" see resize.hpp.
#pragma once

#include "pixweld/device/engines/frame/ingest.hpp"
#include "pixweld/device/engines/frame/strip_pipeline.hpp"
#include "pixweld/device/engines/resize/resize_sums.hpp"

namespace pixweld::device {

/// For the template parameters see Resize. The strip has `Halo` extra groups of columns on either side.
template <class Source, class Front, class Traits, int Halo, class Config>
class ResizeStrip {
public:
    static constexpr int group = TapGroup::results;
    using Reader = Ingest<Source, group, Config::source_aligned>;
    using FrontWalk = typename Front::template Walk<typename Reader::Row, /*AsRead=*/true>;
    using Row = typename FrontWalk::Result;

    /// The channels that are resampled. The others are copied from the nearest source pixel.
    static constexpr int summed = Row::channels - Traits::picked;
    using Line = FloatRow<group, summed>;

    /// The lanes at each end of a warp that only supply the halo of `Front`.
    static constexpr int front_halo = Front::halo_lanes(group);
    /// The number of quads that one walk down the source produces.
    static constexpr int chunk = warp_size - 2 * front_halo;
    /// How many rows ahead a walk prefetches.
    static constexpr int rows_ahead = Config::depth + 16;

    PIXWELD_DEVICE ResizeStrip(const ResizeJob& whole, int first, Word* words, const float* front_constants)
        : job(whole),
          first_group(first),
          groups((Word(job.result_width) + group - 1) / group),
          exchange(words),
          constants(front_constants) {
        const int left = job.columns[larger(first_group, 0)];
        const int right = job.columns[last_group()];
        // A flip reads the source from right to left.
        first_quad = Word(smaller(left, right)) / group;
        end_quad = (Word(larger(left, right)) + job.sources + group - 1) / group;
    }

    PIXWELD_DEVICE int last_group() const {
        return smaller(first_group + job.strip_groups + 2 * Halo, groups) - 1;
    }

    /// Clamps a group's index to the image and to the strip's right end.
    PIXWELD_DEVICE Word clamped_group(int any_group) const {
        return smaller(larger(any_group, 0), last_group());
    }

    /// The horizontal weights, which follow the groups' first columns in `job.columns`.
    PIXWELD_DEVICE const Quad* column_weights(Word skipped = 0) const {
        return reinterpret_cast<const Quad*>(job.columns) + ((Word(groups) + 3) / 4 + skipped);
    }

    /// The taps of one group of columns. The weights for each further source column are `groups` quads
    /// further on.
    struct OwnTaps {
        int first;
        const Quad* weights;
    };

    PIXWELD_DEVICE OwnTaps own_taps(int wanted_group) const {
        const Word own = clamped_group(wanted_group);
        return {job.columns[own], column_weights(own)};
    }

    // The range of source rows to walk. A band of an image holds only the source rows of its own results, and
    // their halo, so the range is clipped to those.
    PIXWELD_DEVICE int first_line(const TapGroup taps) const {
        return larger(taps.first, job.top > 0 ? job.top + Front::radius_y : 0);
    }
    PIXWELD_DEVICE int end_line(const TapGroup taps) const {
        return smaller(taps.first + taps.count,
                       job.bottom < job.height ? job.bottom - Front::radius_y : job.height);
    }

    /// The index of the tap whose source row the front filters emit at `step` of a walk.
    static PIXWELD_DEVICE int tap_at(int step) {
        return Front::radius_y > 0 ? larger(step - 2 * Front::radius_y, 0) : step;
    }

    // The strip, and this lane's place in it, for a walk that produces `count` quads from `first` on.
    PIXWELD_DEVICE Strip source_strip(int first) const {
        return strip_at<group>((first - front_halo) * group, job.width, job.height, exchange);
    }
    static PIXWELD_DEVICE int own_quad() { return lane_index() - front_halo; }
    static PIXWELD_DEVICE int own_x(int first, int count) {
        return (first + smaller(own_quad(), count + front_halo - 1)) * group;
    }

    /// Prefetches the rows after those that the first loads read. The lanes take different rows, so one
    /// instruction prefetches eight.
    template <class AnyReader>
    static PIXWELD_DEVICE void prefetch_first_rows(const AnyReader& source, const FrontWalk& walk) {
        PIXWELD_UNROLL
        for (int step = Config::depth; step < rows_ahead; step += 8)
            source.prefetch_row(walk.row_at(smaller(step + lane_index() % 8, walk.steps - 1)));
    }

    /// The source columns that the lane's picked channels are copied from.
    struct Nearest {
        int columns[group];
    };

    PIXWELD_DEVICE Nearest nearest() const {
        Nearest own = {};
        PIXWELD_UNROLL
        for (int n = 0; n < group && Traits::picked > 0; ++n) {
            const int x = (first_group + lane_index()) * group + n;
            own.columns[n] = job.nearest_columns[smaller(larger(x, 0), job.result_width - 1)];
        }
        return own;
    }

    /// The lane's pixels in row `y` of the result: `sums`, followed by the picked channels.
    PIXWELD_DEVICE Row with_picked(const Line& sums, [[maybe_unused]] const Nearest& own,
                                   [[maybe_unused]] int y) const {
        if constexpr (Traits::picked == 0) {
            return sums;
        } else {
            static_assert(!Front::filters);
            using Single = Ingest<Source, 1, Config::source_aligned>;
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
    int first_group;  ///< The strip's first group of columns, including its halo.
    int groups;       ///< The number of groups across the whole result.
    Word* exchange;
    const float* constants;
    int first_quad;  ///< The range of source quads that the strip reads.
    int end_quad;
};

}  // namespace pixweld::device
