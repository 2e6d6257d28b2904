// The one-dimensional filters of the separable engine: weighted sums, minima and maxima. Each computes many
// neighbouring results at once.
#pragma once

#include "pixweld/device/engines/common/taps.hpp"
#include "pixweld/device/filters/rank.hpp"
#include "pixweld/device/filters/sums.hpp"

namespace pixweld::device {

/// Every specialisation has these functions:
/// - `fold` adds one tap to one result, which begins as `start()`.
/// - `down` computes a group of rows. It calls `take(row, slot)` for the pixels of each input row in order.
///   `slot` is the row modulo `row_group`, which is a compile-time constant even where the row is not.
/// - `along` computes consecutive results from samples whose taps are `Step` apart. It ignores the first
///   `skipped` taps after `samples`, so that `samples` can be aligned whatever the radius.
template <class Filter>
struct AxisFilter;

template <int RadiusX, int RadiusY>
struct AxisFilter<Line<RadiusX, RadiusY, /*Exact=*/false>> {
    using Filter = Line<RadiusX, RadiusY, /*Exact=*/false>;
    static_assert((RadiusX + RadiusY) % 4 == 0, "the loops read weights ahead");

    static PIXWELD_DEVICE float start() { return Filter::start; }

    static PIXWELD_DEVICE float fold(float result, float sample, const float* constants, int tap) {
        return multiply_add(Filter::weights(constants)[tap], sample, result);
    }

    template <int Count, class Take>
    static PIXWELD_DEVICE void down(const Take& take, const float* constants,
                                    Pixel<Count> (&sums)[row_group]) {
        const float* weights = Filter::weights(constants);
        Pixel<Count> window[row_group];
        PIXWELD_UNROLL
        for (int row = 0; row < row_group; ++row) {
            window[row] = take(row, row);
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) sums[row][n] = multiply(weights[0], window[row][n]);
        }
        // The window is a ring, which is back in the same registers after `row_group` taps.
        const int taps = 2 * Filter::actual_radius(constants) + 1;
        PIXWELD_NO_UNROLL
        for (int first = 1;; first += row_group) {
            PIXWELD_UNROLL
            for (int slot = 0; slot < row_group; ++slot) {
                window[slot] = take(first + slot + row_group - 1, slot);
                const float weight = weights[first + slot];
                PIXWELD_UNROLL
                for (int n = 0; n < row_group * Count; ++n) {
                    float& sum = sums[n / Count][n % Count];
                    sum = multiply_add(weight, window[(slot + 1 + n / Count) % row_group][n % Count], sum);
                }
                if (slot % 2 == 1 && first + slot + 1 == taps) return;
            }
        }
    }

    template <int Step, int Count>
    static PIXWELD_DEVICE void along(const float* samples, int skipped, const float* constants,
                                     float (&sums)[Count]) {
        constexpr bool at_once = 2 * RadiusX <= taps_per_batch;
        constexpr int batch = at_once ? 2 * RadiusX + 1 : taps_per_batch;
        const float* weights = Filter::weights(constants) - skipped;
        const int end = skipped + 2 * Filter::actual_radius(constants) + 1;
        RowSums<Count, batch, Step> row = {sums, samples};
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) sums[n] = start();
        PIXWELD_NO_UNROLL
        for (int first = 0; first == 0 || !at_once; first += batch) {
            row.begin(first);
            PIXWELD_UNROLL
            for (int tap = 0; tap < batch; ++tap) {
                row.load_for(tap);
                // At most three taps are skipped, so later ones need no test.
                if (tap >= 3 || first + tap >= skipped) row.add(tap, weights[first + tap]);
                if (first + tap + 1 == end) return;
            }
        }
    }
};

template <bool Highest, int RadiusX, int RadiusY, class Sample>
struct AxisFilter<Extreme<Highest, RadiusX, RadiusY, Shape::square, Sample>> {
    static constexpr int radius = RadiusX + RadiusY, taps = 2 * radius + 1;

    static PIXWELD_DEVICE float start() {
        return from_bits(Highest ? sign_bit | infinity_bits : infinity_bits);
    }

    static PIXWELD_DEVICE float fold(float result, float sample, const float* /*constants*/ = nullptr,
                                     int /*tap*/ = 0) {
        return Highest ? higher(result, sample) : lower(result, sample);
    }

    template <int Count, class Take>
    static PIXWELD_DEVICE void down(const Take& take, const float* /*constants*/,
                                    Pixel<Count> (&results)[row_group]) {
        Pixel<Count> rows[row_group + taps - 1];
        PIXWELD_UNROLL
        for (int row = 0; row < row_group + taps - 1; ++row) rows[row] = take(row, row % row_group);
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n)
            slide<row_group>([&](int row) { return rows[row][n]; },
                             [&](int row) -> float& { return results[row][n]; });
    }

    template <int Step, int Count>
    static PIXWELD_DEVICE void along(const float* samples, int /*skipped*/, const float* /*constants*/,
                                     float (&results)[Count]) {
        constexpr int skipped = padded(radius) - radius;
        Quad quads[(Count + (skipped + taps - 1) * Step + 3) / 4];
        PIXWELD_UNROLL
        for (int n = skipped * Step / 4; n < int(sizeof quads / sizeof(Quad)); ++n)
            quads[n] = Quad::load(samples + 4 * n);
        PIXWELD_UNROLL
        for (int n = 0; n < Step; ++n) {
            const auto at = [&](int place) {
                const int index = (skipped + place) * Step + n;
                return quads[index / 4].values[index % 4];
            };
            slide<Count / Step>(at, [&](int place) -> float& { return results[place * Step + n]; });
        }
    }

private:
    /// The van Herk/Gil-Werman method: neighbouring windows share their middle, and each adds a prefix and a
    /// suffix to it. A result takes about three comparisons, however wide its window is.
    template <int Count, class At, class Result>
    static PIXWELD_DEVICE void slide(const At& at, const Result& result) {
        PIXWELD_UNROLL
        for (int first = 0; first < Count; first += taps) {
            const int last = smaller(first + taps, Count) - 1;
            result(last) = at(last);
            PIXWELD_UNROLL
            for (int n = 1; n < taps; ++n) {
                if (last + n < first + taps) result(last) = fold(result(last), at(last + n));
            }
            PIXWELD_UNROLL
            for (int n = 1; n < taps; ++n) {
                if (last - n >= first) result(last - n) = fold(result(last - n + 1), at(last - n));
            }
            float after = start();
            PIXWELD_UNROLL
            for (int n = 1; n < taps; ++n) {
                if (first + n > last) break;
                after = n == 1 ? at(first + taps) : fold(after, at(first + taps + n - 1));
                result(first + n) = fold(result(first + n), after);
            }
        }
    }
};

}  // namespace pixweld::device
