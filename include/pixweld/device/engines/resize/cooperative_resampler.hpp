// The resampler for steep reductions, which have too few results to fill a GPU with one warp for each strip.
//
// All warps of a block cooperate on one strip, two rows at a time. Each warp walks down its own chunk of the
// source's columns. Then each thread sums along the rows for one column and one channel of the result.
#pragma once

#include "pixweld/device/engines/common/prefetch_loop.hpp"
#include "pixweld/device/engines/resize/resize_strip.hpp"
#include "pixweld/device/formats/subnormal.hpp"

namespace pixweld::device {

/// Computes the sums of one strip of a resize with all warps of a block. Its loops run in whole batches.
/// Iterations beyond the last tap have weights of zero, and those beyond the columns of a pass have samples
/// of zero.
template <class Source, class Front, class Traits, int Halo, class Config>
class CooperativeResampler {
    using Geometry = ResizeStrip<Source, Front, Traits, Halo, Config>;

public:
    static constexpr int rows = CooperativeMemory::rows;

    PIXWELD_DEVICE CooperativeResampler(const Geometry& strip, Word* shared)
        : strip_(strip), warps_(int(blockDim.x / warp_size)), shared_(shared) {}

    /// Every thread of the block must call this. It leaves the results in shared memory, for
    /// `stored_results`.
    template <class Sum>
    PIXWELD_DEVICE void resample(const TapGroup taps) const {
        const int slot = warp_index<Config::threads>() * Geometry::chunk;
        const Word items = (strip_.last_group() + 1 - strip_.first_group) * group * Geometry::summed;
        __syncthreads();
        PIXWELD_NO_UNROLL
        for (Word n = threadIdx.x; n < rows * Geometry::summed * CooperativeMemory::columns; n += blockDim.x)
            *total<Sum>(0, 0, n) = Traits::start;
        PIXWELD_NO_UNROLL
        for (int first = strip_.first_quad; first < strip_.end_quad; first += warps_ * Geometry::chunk) {
            const int count = smaller(warps_ * Geometry::chunk, strip_.end_quad - first);
            if (slot < count) sum_down<Sum>(taps, first + slot, smaller(count - slot, Geometry::chunk), slot);
            PIXWELD_UNROLL
            for (int channel = 0; channel < Geometry::summed && threadIdx.x < CooperativeMemory::batch;
                 ++channel)
                *column_sums<Sum>(channel, count * group + threadIdx.x) = {{Traits::start, Traits::start}};
            __syncthreads();
            PIXWELD_NO_UNROLL
            for (Word item = threadIdx.x; item < items; item += blockDim.x)
                sum_along<Sum>(item / Geometry::summed, item % Geometry::summed, first, first + count);
            __syncthreads();
        }
    }

    /// The lane's results in row `index` of the two.
    template <class Sum>
    PIXWELD_DEVICE typename Geometry::Line stored_results(int index) const {
        typename Geometry::Line line;
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n) {
            line.values[n / group][n % group] =
                Traits::finished(float(*total<Sum>(index, n / group, group * lane_index() + n % group)));
        }
        return line;
    }

private:
    static constexpr int group = Geometry::group;
    static constexpr int samples = group * Geometry::summed;  ///< The samples that a lane holds of one row.
    /// Whether samples enter the sums without a conversion: see formats/subnormal.hpp.
    static constexpr bool reads_subnormals = Front::empty && !is_same<SubnormalFormat<Source>, Source>;
    static_assert(Config::depth == 1 || Front::radius_y == 0,
                  "a filter would take a step too many for a row");

    /// One value for each of the two rows.
    template <class Value>
    struct alignas(rows * sizeof(Value)) RowPair {
        Value values[rows];
    };

    PIXWELD_DEVICE CooperativeMemory memory() const { return {Geometry::summed, warps_}; }

    /// Shared memory from pair `first` on, in the layout of CooperativeMemory.
    template <class Sum>
    PIXWELD_DEVICE RowPair<Sum>* pairs(int first) const {
        return reinterpret_cast<RowPair<Sum>*>(shared_) + first;
    }

    /// The running horizontal sum of one sample of the result.
    template <class Sum>
    PIXWELD_DEVICE Sum* total(int row, int channel, int column) const {
        return reinterpret_cast<Sum*>(shared_) +
               ((row * Geometry::summed + channel) * CooperativeMemory::columns + column);
    }

    /// The vertical sums of one source column, rounded to float32 precision.
    template <class Sum>
    PIXWELD_DEVICE RowPair<Sum>* column_sums(int channel, int slot) const {
        return pairs<Sum>(memory().start_of(channel) + slot);
    }

    /// One walk down the source, for `count` quads from `first` on. They go to shared memory from quad `slot`
    /// on.
    template <class Sum>
    PIXWELD_DEVICE void sum_down(const TapGroup taps, int first, int count, int slot) const {
        using Reader =
            Ingest<Either<reads_subnormals, SubnormalFormat<Source>, Source>, group, Config::source_aligned>;
        const int begin = strip_.first_line(taps);
        const Strip walked = strip_.source_strip(first);
        const Reader source(strip_.job, Geometry::own_x(first, count));
        typename Geometry::FrontWalk walk(walked, begin, strip_.end_line(taps) - begin, strip_.constants);
        Geometry::prefetch_first_rows(source, walk);
        const auto row_at = [&](int step) {
            return Front::radius_y > 0 ? walk.row_at(smaller(step, walk.steps - 1))
                                       : smaller(walk.row_at(step), walk.row_at(walk.steps - 1));
        };
        StagedWeights<Sum> weights(
            reinterpret_cast<const RowPair<float>*>(strip_.job.lines) + taps.weights + (begin - taps.first),
            walk.steps, pairs<Sum>(memory().weights_of(warp_index<Config::threads>())));

        RowPair<Sum> sums[samples];
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n) sums[n] = {{Traits::start, Traits::start}};
        for_each_in_batches<Config::depth>(
            walk.steps,
            [&](int step) {
                weights.start_batch(step);
                source.prefetch_row(row_at(step + Geometry::rows_ahead + lane_index() % Config::depth));
            },
            [&](int step) { return source.load(row_at(step)); },
            [&](const typename Reader::Loaded& loaded, int step, int in_batch) {
                walk.push(source.decode(loaded, row_at(step)), step, [&](const typename Geometry::Row& row) {
                    add_source(sums, weights[in_batch], row);
                });
            });

        if (Word(Geometry::own_quad()) >= Word(count)) return;
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n) {
            PIXWELD_UNROLL
            for (Sum& sum : sums[n].values)
                sum = reads_subnormals ? SubnormalScaling<Sum>::finished(sum) : float(sum);
            *column_sums<Sum>(n / group, (slot + Geometry::own_quad()) * group + n % group) = sums[n];
        }
    }

    /// The weights of a walk. Each lane loads and converts the weights of one step, and shares them with its
    /// warp through shared memory.
    template <class Sum>
    class StagedWeights {
    public:
        PIXWELD_DEVICE StagedWeights(const RowPair<float>* table, int steps, RowPair<Sum>* shared)
            : table_(table), steps_(steps), shared_(shared), batch_(shared), next_(load(0)) {}

        PIXWELD_DEVICE void start_batch(Word step) {
            batch_ += Config::depth;
            if (step % warp_size != 0) return;
            batch_ = shared_;
            __syncwarp();
            shared_[lane_index()] = {{converted(next_.words[0]), converted(next_.words[1])}};
            __syncwarp();
            next_ = load(step + warp_size);
        }

        PIXWELD_DEVICE RowPair<Sum> operator[](int in_batch) const { return batch_[in_batch]; }

    private:
        using Loaded = Bytes<sizeof(RowPair<float>)>;

        PIXWELD_DEVICE Loaded load(int first_step) const {
            const int step = first_step + lane_index();
            Loaded loaded = {};
            if (step < steps_)
                loaded.load_aligned(reinterpret_cast<const Byte*>(table_ + Geometry::tap_at(step)));
            return loaded;
        }

        static PIXWELD_DEVICE Sum converted(Word weight) {
            return reads_subnormals ? SubnormalScaling<Sum>::weight(from_bits(weight)) : from_bits(weight);
        }

        const RowPair<float>* table_;
        int steps_;
        RowPair<Sum>* shared_;
        const RowPair<Sum>* batch_;
        Loaded next_;
    };

    /// Adds one source row to the vertical sums of both result rows.
    template <class Sum>
    static PIXWELD_DEVICE void add_source(RowPair<Sum> (&sums)[samples], const RowPair<Sum> weights,
                                          const typename Geometry::Row& source) {
        PIXWELD_UNROLL
        for (int y = 0; y < rows; ++y) {
            if (Traits::skips(weights.values[y])) continue;
            PIXWELD_UNROLL
            for (int n = 0; n < samples; ++n) {
                const float sample = source.values[n / group][n % group];
                add_tap(sums[n].values[y], weights.values[y],
                        reads_subnormals ? SubnormalScaling<Sum>::sample(sample) : sample);
            }
        }
    }

    /// Adds the taps that fall on the quads from `first` up to `end` to the totals of one of the strip's
    /// columns.
    template <class Sum>
    PIXWELD_DEVICE void sum_along(Word column, Word channel, int first, int end) const {
        struct alignas(sizeof(Quad)) Four {
            RowPair<Sum> values[group];
        };
        const auto* const table = reinterpret_cast<const TapGroup*>(strip_.column_weights());
        const TapGroup taps =
            table[strip_.clamped_group(strip_.first_group + column / group) * group + column % group];
        const int begin = larger(taps.first, first);
        const int quads = smaller(taps.first + taps.count, end) - begin;
        if (quads <= 0) return;
        const Quad* const weights = opaque(strip_.column_weights() + taps.weights + (begin - taps.first));
        const auto* const sources =
            reinterpret_cast<const Four*>(column_sums<Sum>(channel, (begin - first) * group));
        Sum sums[rows] = {*total<Sum>(0, channel, column), *total<Sum>(1, channel, column)};
        for_each_in_batches<CooperativeMemory::batch / group>(
            quads, [](int /*step*/) {}, [&](int step) { return load_weights(weights + step); },
            [&](const Quad& four, int step, int /*in_batch*/) {
                const Four source = sources[step];
                PIXWELD_UNROLL
                for (int n = 0; n < group * rows; ++n) {
                    const float weight = four.values[n / rows];
                    if (!Traits::skips(weight))
                        add_tap(sums[n % rows], weight, source.values[n / rows].values[n % rows]);
                }
            });
        PIXWELD_UNROLL
        for (int y = 0; y < rows; ++y) *total<Sum>(y, channel, column) = sums[y];
    }

    Geometry strip_;
    int warps_;
    Word* shared_;
};

}  // namespace pixweld::device
