// The bilateral filter. Constants: the `color` argument of `bilateral_weight`, and then its `space` argument
// for each tap, column by column.
#pragma once

#include "pixweld/device/filters/stage.hpp"

namespace pixweld::device {

template <int Radius, NodataPattern Kind = NodataPattern::none>
struct Bilateral : Window<Radius, Radius> {
    static constexpr int side = 2 * Radius + 1;
    static constexpr int constant_count = 1 + side * side;
    static constexpr bool uses_whole_pixels = true;

    /// `at` may return any type that can be indexed by channel.
    template <int Count, class At, int Channels>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants,
                                     Pixel<Channels> (&results)[Count]) {
        [[maybe_unused]] constexpr int unrolled = Channels > 8 ? 1 : side <= 11 ? side : 6;
        // A large window is summed column by column, and those sums are then added: see `adds_by_rows`.
        constexpr int columns_per_group = adds_by_rows(Radius, Radius) ? 1 : side;
        using Sums = BilateralSums<Kind>;
        using Totals = Pixel<Sums::totals_for(Channels)>;
        Totals totals[Count] = {};
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) results[n] = {};
        PIXWELD_NO_UNROLL
        for (int first = 0; first < side; first += columns_per_group) {
            Pixel<Channels> sums[Count] = {};
            Totals weights[Count] = {};
            PIXWELD_NO_UNROLL
            for (int column = first; column < first + columns_per_group; ++column) {
                PIXWELD_UNROLL_BY(unrolled)
                for (int row = 0; row < side; ++row) {
                    const float space = constants[1 + column * side + row];
                    PIXWELD_UNROLL
                    for (int n = 0; n < Count; ++n) {
                        Sums::add_tap(at(n, column - Radius, row - Radius), at(n, 0, 0), Channels,
                                      constants[0], space, sums[n], weights[n]);
                    }
                }
            }
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n)
                Sums::add_group(sums[n], weights[n], Channels, results[n], totals[n]);
        }
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) Sums::finish(at(n, 0, 0), Channels, results[n], totals[n]);
    }
};

}  // namespace pixweld::device
