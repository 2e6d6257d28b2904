// As Resampler, for a steep reduction, which has too few results to fill a GPU that way.
//
// All warps of a block make one strip, two rows at a time. Each walks down its own chunk of the source. Then
// each thread sums along for one column and one channel.
#pragma once

#include "pixweld/device/engines/resize_strip.hpp"
#include "pixweld/device/formats/faint.hpp"

namespace pixweld::device {

/// Calls consume(load(step), step) for as many whole batches of `Size` as cover the `steps`, and start(step)
/// before each. It loads one batch more. A wait for one load is a wait for all, so unlike for_each_loaded it
/// makes them together: a team has too few warps to hide that wait behind.
template <int Size, class Start, class Load, class Consume>
PIXWELD_DEVICE void for_each_in_batches(int steps, const Start& start, const Load& load,
                                        const Consume& consume) {
    struct Batch {
        decltype(load(0)) items[Size];
    };
    Batch next;
    PIXWELD_UNROLL
    for (int n = 0; n < Size; ++n) next.items[n] = load(n);
    PIXWELD_NO_UNROLL
    for (int first = 0; first < steps; first += Size) {
        const Batch batch = next;
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) next.items[n] = load(first + Size + n);
        start(first);
        // Never taken. Without a branch here, the assembler moves the loads below the sums.
        if (first == steps) continue;
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) consume(batch.items[n], first + n);
    }
}

/// Steps beyond the taps have weights of zero.
template <class Source, class Front, class Known, int Halo, class Layout>
class TeamResampler {
    using Own = ResizeStrip<Source, Front, Known, Halo, Layout>;

public:
    static constexpr int rows = TeamMemory::rows;

    PIXWELD_DEVICE TeamResampler(const Own& strip, Word* shared)
        : strip_(strip), warps_(int(blockDim.x / warp_size)), shared_(shared) {}

    /// All threads call this. It leaves the results in shared memory.
    template <class Sum>
    PIXWELD_DEVICE void resample(const TapGroup taps) const {
        const int slot = warp_index<Layout::threads>() * Own::chunk;
        const Word items = (strip_.last_group() + 1 - strip_.first_group) * group * Own::summed;
        __syncthreads();
        PIXWELD_NO_UNROLL
        for (Word n = threadIdx.x; n < rows * Own::summed * TeamMemory::columns; n += blockDim.x)
            *total<Sum>(0, 0, n) = Known::start;
        PIXWELD_NO_UNROLL
        for (int first = strip_.first_quad; first < strip_.end_quad; first += warps_ * Own::chunk) {
            const int count = smaller(warps_ * Own::chunk, strip_.end_quad - first);
            if (slot < count) sum_down<Sum>(taps, first + slot, smaller(count - slot, Own::chunk), slot);
            PIXWELD_UNROLL
            for (int channel = 0; channel < Own::summed && threadIdx.x < TeamMemory::batch; ++channel)
                *between<Sum>(channel, count * group + threadIdx.x) = {};
            __syncthreads();
            PIXWELD_NO_UNROLL
            for (Word item = threadIdx.x; item < items; item += blockDim.x)
                sum_along<Sum>(item / Own::summed, item % Own::summed, first, first + count);
            __syncthreads();
        }
    }

    /// The lane's sums in the `index`-th row.
    template <class Sum>
    PIXWELD_DEVICE typename Own::Line kept_sums(int index) const {
        typename Own::Line line;
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n) {
            line.values[n / group][n % group] =
                Known::finished(float(*total<Sum>(index, n / group, group * lane_index() + n % group)));
        }
        return line;
    }

private:
    static constexpr int group = Own::group;
    static constexpr int samples = group * Own::summed;  ///< That a lane has of a row.
    static_assert(Layout::depth == 1 || Front::radius_y == 0,
                  "a filter would take a step too many for a row");

    /// One for each of the rows.
    template <class Value>
    struct alignas(rows * sizeof(Value)) Both {
        Value values[rows];
    };

    template <class Sum>
    PIXWELD_DEVICE Sum* total(int row, int channel, int column) const {
        return reinterpret_cast<Sum*>(shared_) +
               ((row * Own::summed + channel) * TeamMemory::columns + column);
    }

    /// The sums down one column of the source, rounded to float32.
    template <class Sum>
    PIXWELD_DEVICE Both<Sum>* between(int channel, int slot) const {
        return reinterpret_cast<Both<Sum>*>(shared_) +
               (TeamMemory{Own::summed, warps_}.start_of(channel) + slot);
    }

    /// One walk: `count` quads from `first` on, into shared memory from the quad at `slot` on.
    template <class Sum>
    PIXWELD_DEVICE void sum_down(const TapGroup taps, int first, int count, int slot) const {
        constexpr bool faint = is_same<Sum, double> && Front::empty && !is_same<FaintFormat<Source>, Source>;
        using Reader = Ingest<Either<faint, FaintFormat<Source>, Source>, group, Layout::source_aligned>;
        struct Loaded {
            typename Reader::Loaded samples;
            Word weights[rows];
        };

        const int begin = strip_.first_line(taps);
        const auto* const weights = kept(reinterpret_cast<const Both<float>*>(strip_.job.lines) +
                                         taps.weights + (begin - taps.first));
        const Strip walked = strip_.walked(first);
        const Reader source(strip_.job, Own::own_x(first, count));
        typename Own::FrontWalk walk(walked, begin, strip_.end_line(taps) - begin, strip_.constants);
        Own::ask_for_early_rows(source, walk);
        const auto row_at = [&](int step) { return walk.row_at(smaller(step, walk.steps - 1)); };

        Both<Sum> sums[samples];
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n) sums[n] = {{Known::start, Known::start}};
        for_each_in_batches<Layout::depth>(
            walk.steps,
            [&](int step) { source.ask_for(row_at(step + Own::rows_ahead + lane_index() % Layout::depth)); },
            [&](int step) {
                Loaded loaded = {source.load(row_at(step)), {}};
                if (step < walk.steps)
                    load_words<rows>(reinterpret_cast<const Byte*>(weights + Own::tap_at(step)),
                                     loaded.weights);
                return loaded;
            },
            [&](const Loaded& loaded, int step) {
                walk.push(
                    source.decode(loaded.samples, row_at(step)), step,
                    [&](const typename Own::Row& row) { add_source<faint>(sums, loaded.weights, row); });
            });

        if (Word(Own::own_quad()) >= Word(count)) return;
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n) {
            PIXWELD_UNROLL
            for (Sum& sum : sums[n].values) sum = faint ? float_of_faint_sum(sum) : float(sum);
            *between<Sum>(n / group, (slot + Own::own_quad()) * group + n % group) = sums[n];
        }
    }

    template <bool Faint, class Sum>
    static PIXWELD_DEVICE void add_source(Both<Sum> (&sums)[samples], const Word (&weights)[rows],
                                          const typename Own::Row& source) {
        PIXWELD_UNROLL
        for (int y = 0; y < rows; ++y) {
            const float weight = from_bits(weights[y]);
            if (Known::skips(weight)) continue;
            PIXWELD_UNROLL
            for (int n = 0; n < samples; ++n) {
                const float sample = source.values[n / group][n % group];
                if constexpr (Faint) {
                    add_tap(sums[n].values[y], faint_weight(weight), faint_sample(sample));
                } else {
                    add_tap(sums[n].values[y], weight, sample);
                }
            }
        }
    }

    /// Adds the taps on the quads from `first` to `end` to the totals of one of the strip's columns.
    template <class Sum>
    PIXWELD_DEVICE void sum_along(Word column, Word channel, int first, int end) const {
        const auto held = strip_.reached(strip_.own_taps(strip_.first_group + column / group), first, end);
        if (held.count <= 0) return;
        const auto* const weights =
            kept(reinterpret_cast<const Byte*>(held.weights->values + column % group));
        const Both<Sum>* const sources = between<Sum>(channel, held.slot);
        Sum sums[rows] = {*total<Sum>(0, channel, column), *total<Sum>(1, channel, column)};
        for_each_in_batches<TeamMemory::batch>(
            held.count, [](int /*step*/) {},
            [&](int step) {
                Word weight = 0;
                if (step < held.count)
                    load_words<1>(weights + sizeof(Quad) * (Word(step) * Word(strip_.groups)), &weight);
                return from_bits(weight);
            },
            [&](float weight, int step) {
                const Both<Sum> source = sources[step];
                PIXWELD_UNROLL
                for (int y = 0; y < rows; ++y) {
                    if (!Known::skips(weight)) add_tap(sums[y], weight, source.values[y]);
                }
            });
        PIXWELD_UNROLL
        for (int y = 0; y < rows; ++y) *total<Sum>(y, channel, column) = sums[y];
    }

    Own strip_;
    int warps_;
    Word* shared_;
};

}  // namespace pixweld::device
