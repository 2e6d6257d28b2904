// The resize engine: a resize, crop or flip between any two memory formats, with pointwise operations and
// small filters before and after it.
//
// A "group" is four consecutive columns of the result, and a "quad" is four consecutive columns of the
// source. A lane holds one of either.
#pragma once

#include "pixweld/device/engines/frame/exgest.hpp"
#include "pixweld/device/engines/resize/cooperative_resampler.hpp"
#include "pixweld/device/engines/resize/resampler.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result. See FrameShape for the common members.
template <int Threads, bool Cooperative, int Depth, bool Rounds, int ExchangeWords, bool SourceAligned,
          bool TargetAligned, ResizeCapability Capability>
struct ResizeShape {
    static constexpr int threads = Threads;
    /// All warps of a block cooperate on one strip. The block may then have fewer than `Threads` threads.
    static constexpr bool cooperative = Cooperative;
    static constexpr int depth = Depth;
    /// The work after the resize is pointwise and short. A strip is then four rows tall and may be wider than
    /// a warp, which covers it in several rounds.
    static constexpr bool rounds = Rounds;
    static constexpr int exchange = ExchangeWords;
    static constexpr bool source_aligned = SourceAligned, target_aligned = TargetAligned;
    static constexpr ResizeCapability capability = Capability;
};

/// `Front` and `Back` are the StripPipelines before and after the resize, and `Traits` is a TapTraits. For
/// `Averages` see Exgest.
template <class Source, class Front, class Traits, class Back, class Target, bool Averages, class Config,
          class Jobs>
class Resize {
public:
    static constexpr int threads = Config::threads;
    using Arguments = StencilArguments<Jobs, padded(Front::constant_count + Back::constant_count + 1)>;

    static PIXWELD_DEVICE void run(const Arguments& arguments, Word block = blockIdx.x) {
        const ResizeJob& job = arguments.jobs.find(block);
        const int warp = warp_index<threads>();
        const auto [column, row] = job.place_of(block - job.first_tile);
        const int y = resize_top(job.first_row, Back::radius_y) +
                      (Config::cooperative ? int(row) : int(row) * warps + warp) * arguments.tile_rows;
        const int begin = larger(y, job.first_row);
        const int end = smaller(y + arguments.tile_rows, job.first_row + job.rows);
        Word* const shared = shared_memory<Word>() + Front::shared_count;
        Word* const own = shared + warp * arguments.shared_floats;
        // After any look-up table, each warp has its exchange words and then its column sums. Cooperating
        // warps share one area for the sums, after all their exchange words.
        const Resize strip(
            job, int(column) * job.strip_groups - back_halo, own,
            Config::cooperative ? shared + blockDim.x / warp_size * exchange_size : own + exchange_size,
            arguments.constants);
        // Loaded this early, the taps arrive together with what the constructor loads.
        const TapGroup taps = Config::rounds ? job.lines[Word(smaller(y, end - 1)) / group] : TapGroup{};
        wait_for_earlier_kernels<!Config::cooperative>();
        Front::prepare(arguments.constants);
        if (begin >= end) return;
        if constexpr (Config::capability == ResizeCapability::long_sums) {
            if (job.long_sums != 0) return strip.template write<double>(begin, end, taps);
        }
        strip.template write<float>(begin, end, taps);
    }

private:
    static constexpr int group = TapGroup::results;
    static constexpr int warps = threads / warp_size;
    static constexpr int exchange_size = exchange_words(Config::exchange);
    /// The groups on either side of a strip that only supply the halo of `Back`.
    static constexpr int back_halo = Back::halo_lanes(group);

    using Geometry = ResizeStrip<Source, Front, Traits, back_halo, Config>;
    using Sampler =
        Either<Config::cooperative, CooperativeResampler<Source, Front, Traits, back_halo, Config>,
               Resampler<Source, Front, Traits, back_halo, Config>>;
    using Row = typename Geometry::Row;
    using Writer = Exgest<Target, group, Config::target_aligned, Averages>;
    using BackWalk = typename Back::template Walk<Row, /*AsRead=*/false>;

    PIXWELD_DEVICE Resize(const ResizeJob& job, int first_group, Word* exchange, Word* column_sums,
                          const float* constants)
        : constants_(constants + Front::constant_count),
          geometry_(job, first_group, exchange, constants),
          sampler_(geometry_, column_sums) {}

    /// Computes and stores the rows from `begin` up to `end`.
    template <class Sum>
    PIXWELD_DEVICE void write(int begin, int end, [[maybe_unused]] const TapGroup taps) const {
        if constexpr (Config::rounds) {
            walk_across<typename Sampler::template Totals<Sum>>(begin, end, taps);
        } else {
            walk_down<Sum>(begin, end);
        }
    }

    /// Covers a strip of four rows in rounds. When the image is enlarged, one walk down the source supplies
    /// several rounds.
    template <class Totals>
    PIXWELD_DEVICE void walk_across(int begin, int end, const TapGroup taps) const {
        constexpr bool whole = Config::capability == ResizeCapability::one_pass;
        auto own = geometry_.own_taps(geometry_.first_group + lane_index());
        if constexpr (whole) sampler_.template fill<Totals>(taps);
        int first = geometry_.first_group;
        PIXWELD_NO_UNROLL
        while (true) {
            Totals sums;
            whole ? sampler_.sum_along(own, sums) : sampler_.resample(taps, own, sums);
            const Strip strip = strip_at<group>(first * group, geometry_.job.result_width,
                                                geometry_.job.result_height, geometry_.exchange);
            Writer target(geometry_.job, strip, {0, smaller(geometry_.last_group() + 1 - first, warp_size)},
                          begin - geometry_.job.first_row);
            BackWalk walk(strip, begin, end - begin, constants_);
            PIXWELD_UNROLL
            for (int n = 0; n < group; ++n) pass_on(sums.finished(n), n - begin % group, walk, target);
            first += warp_size;
            if (first > geometry_.last_group()) return;
            own = geometry_.own_taps(first + lane_index());
        }
    }

    /// Covers a strip of any height, `Sampler::rows` rows at a time, and pushes each row through `Back`.
    template <class Sum>
    PIXWELD_DEVICE void walk_down(int begin, int end) const {
        constexpr int rows = Sampler::rows;
        [[maybe_unused]] const auto own = geometry_.own_taps(geometry_.first_group + lane_index());
        const Strip strip = strip_at<group>(geometry_.first_group * group, geometry_.job.result_width,
                                            geometry_.job.result_height, geometry_.exchange);
        Writer target(geometry_.job, strip, {back_halo, geometry_.job.strip_groups},
                      begin - geometry_.job.first_row);
        BackWalk walk(strip, begin, end - begin, constants_);
        const int top = begin - Back::radius_y;
        PIXWELD_NO_UNROLL
        // `top & -rows` rounds down to the first row of a TapGroup.
        for (int y = top & -rows; y < top + walk.steps; y += rows) {
            // The sums go through shared memory, so that the code after them is compiled once and not for
            // each row.
            const bool inside = Back::radius_y == 0 || Word(y) < Word(geometry_.job.result_height);
            if constexpr (Config::cooperative) {
                if (inside) sampler_.template resample<Sum>(geometry_.job.lines[Word(y) / rows]);
                if (warp_index<threads>() > 0) continue;
            } else {
                typename Sampler::template Totals<Sum> sums;
                if (inside) sampler_.resample(geometry_.job.lines[Word(y) / rows], own, sums);
                sampler_.store_results(sums);
            }
            const auto nearest = geometry_.nearest();
            PIXWELD_NO_UNROLL
            for (int n = 0; n < rows; ++n) {
                const int line = larger(
                    smaller(larger(y + n, top), smaller(top + walk.steps, geometry_.job.result_height) - 1),
                    0);
                pass_on(geometry_.with_picked(sampler_.template stored_results<Sum>(n), nearest, line),
                        y + n - top, walk, target);
            }
        }
    }

    /// Pushes a row through `Back` to the target, unless `step` lies outside the walk.
    static PIXWELD_DEVICE void pass_on(const Row& row, int step, BackWalk& walk, Writer& target) {
        if (Word(step) < Word(walk.steps))
            walk.push(row, step, [&](const typename BackWalk::Result& result) { target.store(result); });
    }

    const float* constants_;  ///< The constants of `Back`.
    Geometry geometry_;
    Sampler sampler_;
};

}  // namespace pixweld::device
