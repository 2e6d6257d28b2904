// Rank filters: minimum, maximum and median. `Sample` is F32, unless all values are known to be those of an
// integer type of up to 16 bits. For the interface see stage.hpp.
#pragma once

#include "pixweld/device/filters/order.hpp"
#include "pixweld/device/filters/stage.hpp"

namespace pixweld::device {

/// The window and the sample type that all rank filters have.
template <int RadiusX, int RadiusY, Shape Cells, class SampleType>
struct Rank : Window<RadiusX, RadiusY, Cells> {
    using Sample = SampleType;
    static constexpr bool integer = Sample::size <= 2;
    static constexpr int cells = cells_in(Cells, RadiusX, RadiusY);
    /// Small windows are fully unrolled, so they can be held in registers.
    static constexpr bool small = cells <= max_network_cells;

    /// Calls visit(dx, dy) for each cell. Each column is visited outward from its centre, so that vertically
    /// adjacent results share their loads however tall the column is.
    template <class Visit>
    static PIXWELD_DEVICE void for_each_cell(const Visit& visit) {
        [[maybe_unused]] constexpr int unrolled = small ? 2 * RadiusX + 1 : 1;
        PIXWELD_UNROLL_BY(unrolled)
        for (int dx = -RadiusX; dx <= RadiusX; ++dx) {
            visit(dx, 0);
            PIXWELD_UNROLL
            for (int dy = 1; dy <= RadiusY; ++dy) {
                if (!has_cell(Cells, RadiusY, dx, dy)) break;
                visit(dx, -dy);
                visit(dx, dy);
            }
        }
    }
};

/// The maximum of a window if `Highest`, otherwise its minimum.
template <bool Highest, int RadiusX, int RadiusY, Shape Cells, class Sample>
struct Extreme : Rank<RadiusX, RadiusY, Cells, Sample> {
    template <int Count, class At, class Value>
    static PIXWELD_DEVICE void apply(const At& at, const float* /*constants*/, Value (&results)[Count]) {
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) results[n] = at(n, 0, 0);
        Extreme::for_each_cell([&](int dx, int dy) {
            if (dx == 0 && dy == 0) return;
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) {
                results[n] = Highest ? higher(results[n], at(n, dx, dy)) : lower(results[n], at(n, dx, dy));
            }
        });
    }
};

/// `Sorts` forces a sorting network for a square window that is not small.
template <int Radius, Shape Cells, class Sample, bool Sorts = false>
struct Median : Rank<Radius, Radius, Cells, Sample> {
    static constexpr int side = 2 * Radius + 1;
    static constexpr bool searches = !Median::small && !Sorts;
    static constexpr bool presorts = Cells == Shape::square && !searches;

    template <class Value>
    static PIXWELD_DEVICE Keys<Value, side> presorted(const Keys<Value, side>& column,
                                                      const float* /*constants*/) {
        return sorted(column);
    }

    /// `line(n, offset)` returns a sorted column of the n-th result's window. Results whose indices are
    /// `Stride` apart are neighbours, and share both their columns and the merges of those columns.
    template <int Stride, int Count, class SortedLine, class Value>
    static PIXWELD_DEVICE void apply_sorted(const SortedLine& line, const float* /*constants*/,
                                            Value (&results)[Count]) {
        if constexpr (Radius == 1) {
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) {
                // Two neighbours share two columns. Both order those first, so that the work is done once.
                const bool is_first_of_pair = n / Stride % 2 == 0;
                const auto a = line(n, -1), b = line(n, 0), c = line(n, 1);
                const Value left = (is_first_of_pair ? b : a)[1], right = (is_first_of_pair ? c : b)[1];
                const Value centre =
                    higher(lower(left, right), lower(higher(left, right), (is_first_of_pair ? a : c)[1]));
                results[n] = middle(highest(a[0], b[0], c[0]), centre, lowest(a[2], b[2], c[2]));
            }
        } else {
            for_each_window<Stride, Count>(
                line, [&](int n, const auto& many, const auto& few) { results[n] = median_of(many, few); });
        }
    }

    template <int Count, class At, class Value>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, Value (&results)[Count]) {
        if constexpr (presorts) {
            // The engines that call this compute vertically adjacent results, so here the sorted lines are
            // rows.
            apply_sorted<1>([&](int n, int dy) { return sorted<uses_multiplier>(row_of(at, n, dy)); },
                            constants, results);
        } else if constexpr (Median::small) {
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n)
                results[n] = sorted</*All=*/false>(window_of(at, n))[Median::cells / 2];
        } else {
            search(
                at, [](int /*n*/) { return (Median::cells - 1) * 0.5F; }, results);
        }
    }

protected:
    /// Whether to use the multiplier as `in_order` describes. A wider network would then run out of
    /// registers.
    static constexpr bool uses_multiplier = Radius <= 2;

    template <class At>
    static PIXWELD_DEVICE auto row_of(const At& at, int n, int dy) {
        Keys<decltype(at(0, 0, 0)), side> keys;
        PIXWELD_UNROLL
        for (int dx = -Radius; dx <= Radius; ++dx) keys[dx + Radius] = at(n, dx, dy);
        return keys;
    }

    /// All cells of the n-th result's window, unsorted.
    template <class At>
    static PIXWELD_DEVICE auto window_of(const At& at, int n) {
        Keys<decltype(at(0, 0, 0)), Median::cells> keys;
        int next = 0;
        Median::for_each_cell([&](int dx, int dy) { keys[next++] = at(n, dx, dy); });
        return keys;
    }

    /// Calls visit(n, many, few) with the n-th window as two sorted lists: `few` is one line, and `many` all
    /// the others.
    template <int Stride, int Count, class SortedLine, class Visit>
    static PIXWELD_DEVICE void for_each_window(const SortedLine& line, const Visit& visit) {
        if constexpr (Radius > 2) {
            static_assert(Stride == 1);
            for_each_window_in_fours<Count>(line, visit);
        } else {
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) {
                const bool is_first_of_pair = n / Stride % 2 == 0;
                visit(n, merged_lines<side - 1>(line, n, is_first_of_pair ? 1 - Radius : -Radius),
                      line(n, is_first_of_pair ? -Radius : Radius));
            }
        }
    }

    /// Finds the value at index `rank(n)` of the n-th window in sorted order, without sorting it.
    template <int Count, class At, class RankOf>
    static PIXWELD_DEVICE void search(const At& at, const RankOf& rank, float (&results)[Count]) {
        if constexpr (Median::integer) {
            search_integers(at, rank, results);
        } else {
            search_floats(at, rank, results);
        }
    }

private:
    /// Merges `Lines` (an even number) sorted lines of the n-th window, from offset `first` on.
    template <int Lines, class SortedLine>
    static PIXWELD_DEVICE auto merged_lines(const SortedLine& line, int n, int first) {
        if constexpr (Lines == 2) {
            return merged<uses_multiplier>(line(n, first), line(n, first + 1));
        } else {
            return merged</*All=*/false>(merged_lines<Lines - 2>(line, n, first),
                                         merged_lines<2>(line, n, first + Lines - 2));
        }
    }

    /// Four neighbouring results share all their lines but three. The compiler can find that by itself, but
    /// takes seconds longer.
    template <int Count, class SortedLine, class Visit>
    static PIXWELD_DEVICE void for_each_window_in_fours(const SortedLine& line, const Visit& visit) {
        PIXWELD_UNROLL
        for (int first = 0; first < Count; first += 4) {
            const auto of_four = merged_lines<side - 3>(line, first, 3 - Radius);
            PIXWELD_UNROLL
            for (int n = first; n < smaller(first + 4, Count); n += 2) {
                const auto of_two = merged</*All=*/false>(
                    of_four, merged_lines<2>(line, n, n == first ? 1 - Radius : Radius - 1));
                visit(n, of_two, line(n, -Radius));
                if (n + 1 < Count) visit(n + 1, of_two, line(n + 1, Radius));
            }
        }
    }

    // Finds, bit by bit, the highest value that has at most `rank` cells below it.
    template <int Count, class At, class RankOf>
    static PIXWELD_DEVICE void search_integers(const At& at, const RankOf& rank, float (&results)[Count]) {
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) results[n] = Sample::lowest;
        PIXWELD_NO_UNROLL
        for (float step = 1 << (8 * Sample::size - 1); step >= 1; step *= 0.5F) {
            float below[Count] = {};
            Median::for_each_cell([&](int dx, int dy) {
                PIXWELD_UNROLL
                // For integers, `saturate` gives 1 if the cell is below the candidate, and otherwise 0.
                for (int n = 0; n < Count; ++n) below[n] += saturate(results[n] + step - at(n, dx, dy));
            });
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) results[n] += below[n] <= rank(n) ? step : 0;
        }
    }

    /// `search_integers` on the floats' bits. A window that holds a NaN gives NaN.
    template <int Count, class At, class RankOf>
    static PIXWELD_DEVICE void search_floats(const At& at, const RankOf& rank, float (&results)[Count]) {
        // Maps floats to signed integers in the same order. The mapping is its own inverse.
        const auto key_of = [](Word bits) { return int(bits ^ Word(int(bits) >> 31) >> 1); };
        Word found[Count];
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) found[n] = sign_bit;
        PIXWELD_NO_UNROLL
        for (Word step = sign_bit; step != 0; step >>= 1) {
            float below[Count] = {};
            Median::for_each_cell([&](int dx, int dy) {
                PIXWELD_UNROLL
                for (int n = 0; n < Count; ++n) {
                    if (key_of(bits_of(at(n, dx, dy))) < int(found[n] + step)) below[n] += 1;
                }
            });
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) found[n] += below[n] <= rank(n) ? step : 0;
        }
        // The maximum is NaN exactly if the window holds one.
        Extreme</*Highest=*/true, Radius, Radius, Cells, Sample>::apply(at, nullptr, results);
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) {
            if (!is_nan(results[n])) results[n] = from_bits(Word(key_of(found[n])));
        }
    }
};

}  // namespace pixweld::device
