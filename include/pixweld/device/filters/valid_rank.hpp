// Rank filters that ignore the nodata samples of a window. The result is nodata where the window's centre is.
//
// Constants: the nodata value. `Lowest` says that it is the lowest value of an integer type.
#pragma once

#include "pixweld/device/filters/rank.hpp"

namespace pixweld::device {

/// Distinguishes nodata from valid samples. Flags and counts are integers in a word: one for a float, and one
/// in each half of the word for a Pair.
template <class Value, bool Lowest>
struct NodataDetector {
    static constexpr Word one = 1;  ///< A count of 1 for each sample in a Value.
    float nodata;

    PIXWELD_DEVICE explicit NodataDetector(const float* constants) : nodata(constants[0]) {}

    PIXWELD_DEVICE Word is_valid(float sample) const { return sample != nodata ? 1 : 0; }
    static PIXWELD_DEVICE float pick(Word flag, float yes, float no) { return flag != 0 ? yes : no; }
    static PIXWELD_DEVICE float bottom() { return from_bits(sign_bit | infinity_bits); }
    static PIXWELD_DEVICE float top() { return from_bits(infinity_bits); }

    // These casts let a count be stored among the samples of a line.
    static PIXWELD_DEVICE float as_value(Word count) { return from_bits(count); }
    static PIXWELD_DEVICE Word as_count(float value) { return bits_of(value); }
};

template <class Sample, bool Lowest>
struct NodataDetector<Pair<Sample>, Lowest> {
    using Two = Pair<Sample>;
    static constexpr Word one = 0x10001;
    Two nodata;

    PIXWELD_DEVICE explicit NodataDetector(const float* constants)
        : nodata(Lowest ? bottom() : Two::of(constants[0], constants[0])) {}

    /// The XOR is 0 only for nodata, so its minimum with 1 is each half's flag.
    PIXWELD_DEVICE Word is_valid(Two samples) const {
        return lower(Pair<U16>{samples.halves ^ nodata.halves}, {one}).halves;
    }
    static PIXWELD_DEVICE Two pick(Word flags, Two yes, Two no) {
        return {no.halves ^ ((yes.halves ^ no.halves) & flags * 0xffff)};
    }
    static PIXWELD_DEVICE Two bottom() {
        return {Sample::lowest == 0 ? 0 : Sample::size == 1 ? 0x80808080 : 0x80008000};
    }
    static PIXWELD_DEVICE Two top() { return {~bottom().halves}; }

    static PIXWELD_DEVICE Two as_value(Word counts) { return {counts}; }
    static PIXWELD_DEVICE Word as_count(Two value) { return value.halves; }
};

/// Replaces nodata by the value that loses every comparison.
template <bool Highest, class Value, bool Lowest>
PIXWELD_DEVICE Value nodata_as_neutral(const NodataDetector<Value, Lowest>& detector, Value sample) {
    if constexpr (Highest && Lowest) return sample;
    return detector.pick(detector.is_valid(sample), sample, Highest ? detector.bottom() : detector.top());
}

/// The version of the rank filter `Plain` that ignores nodata.
template <class Plain, bool Lowest>
struct ValidRank;

template <bool Highest, int RadiusX, int RadiusY, Shape Cells, class Sample, bool Lowest>
struct ValidRank<Extreme<Highest, RadiusX, RadiusY, Cells, Sample>, Lowest>
    : Rank<RadiusX, RadiusY, Cells, Sample> {
    static constexpr int constant_count = 1;
    static constexpr bool skips_nodata = true;
    static constexpr bool presorts = Cells == Shape::square;
    static constexpr int line_size = presorts ? 1 : 2 * RadiusY + 1;

    /// Reduces a column to the minimum or maximum of its valid samples.
    template <class Value, int Size>
    static PIXWELD_DEVICE Keys<Value, 1> presorted(const Keys<Value, Size>& column, const float* constants) {
        const NodataDetector<Value, Lowest> detector(constants);
        Value result = nodata_as_neutral<Highest>(detector, column[0]);
        PIXWELD_UNROLL
        for (int n = 1; n < Size; ++n)
            result = extreme_of(result, nodata_as_neutral<Highest>(detector, column[n]));
        return {{result}};
    }

    /// On entry, `results` must hold the windows' centres.
    template <int Stride, int Count, class Line, class Value>
    static PIXWELD_DEVICE void apply_sorted(const Line& line, const float* constants,
                                            Value (&results)[Count]) {
        const NodataDetector<Value, Lowest> detector(constants);
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) {
            Value result = line(n, -RadiusX)[0];
            PIXWELD_UNROLL
            for (int dx = 1 - RadiusX; dx <= RadiusX; ++dx) result = extreme_of(result, line(n, dx)[0]);
            results[n] = detector.pick(detector.is_valid(results[n]), result, detector.nodata);
        }
    }

    template <int Count, class At, class Value>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, Value (&results)[Count]) {
        const NodataDetector<Value, Lowest> detector(constants);
        Extreme<Highest, RadiusX, RadiusY, Cells, Sample>::apply(
            [&](int n, int dx, int dy) { return nodata_as_neutral<Highest>(detector, at(n, dx, dy)); },
            constants, results);
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n)
            results[n] = detector.pick(detector.is_valid(at(n, 0, 0)), results[n], detector.nodata);
    }

private:
    template <class Value>
    static PIXWELD_DEVICE Value extreme_of(Value a, Value b) {
        return Highest ? higher(a, b) : lower(a, b);
    }
};

/// Nodata is sorted below all valid samples. The lower median of the valid samples then lies above the middle
/// of the window by half the number of nodata samples, rounded down.
template <int Radius, Shape Cells, class Sample, bool Lowest>
struct ValidRank<Median<Radius, Cells, Sample, /*Sorts=*/false>, Lowest> : Median<Radius, Cells, Sample> {
    using Plain = Median<Radius, Cells, Sample>;
    using Plain::cells, Plain::side;
    static constexpr int constant_count = 1;
    static constexpr bool skips_nodata = true;
    static constexpr int line_size = side + (Plain::presorts ? 1 : 0);

    /// Returns the sorted samples, followed by the number of valid ones.
    template <class Value>
    static PIXWELD_DEVICE Keys<Value, side + 1> presorted(Keys<Value, side> column, const float* constants) {
        const NodataDetector<Value, Lowest> detector(constants);
        const Word valid = sink_nodata(detector, column);
        column = sorted<Plain::uses_multiplier>(column);
        Keys<Value, side + 1> line;
        PIXWELD_UNROLL
        for (int n = 0; n < side; ++n) line[n] = column[n];
        line[side] = detector.as_value(valid);
        return line;
    }

    /// On entry, `results` must hold the windows' centres.
    template <int Stride, int Count, class Line, class Value>
    static PIXWELD_DEVICE void apply_sorted(const Line& line, const float* constants,
                                            Value (&results)[Count]) {
        using Detector = NodataDetector<Value, Lowest>;
        const Detector detector(constants);
        Word nodata_count[Count];
        Word is_valid[Count];
        // The bitwise OR of the nodata counts of all windows whose centre is valid.
        Word any_counts = 0;
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) {
            Word valid = 0;
            PIXWELD_UNROLL
            for (int offset = -Radius; offset <= Radius; ++offset)
                valid += detector.as_count(line(n, offset)[side]);
            nodata_count[n] = cells * Detector::one - valid;
            is_valid[n] = detector.is_valid(results[n]);
            any_counts |= nodata_count[n] & is_valid[n] * 0xffff;
        }

        const auto samples = [&](int n, int offset) { return line(n, offset).template part<0, side>(); };
        // Except at the edge of a large nodata area, windows seldom have more than a few nodata samples, and
        // that case takes far less work.
        if (Radius > 2 ||
            is_true_in_any_lane((any_counts & ~(((2U << few_digits) - 1) * Detector::one)) != 0)) {
            select_all<Stride, digits, Detector>(samples, nodata_count, results);
        } else if constexpr (few_digits == 0) {
            Plain::template apply_sorted<Stride>(samples, constants, results);
        } else if constexpr (Radius == 2) {
            select_all<Stride, few_digits, Detector>(samples, nodata_count, results);
        }
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) results[n] = detector.pick(is_valid[n], results[n], detector.nodata);
    }

    template <int Count, class At, class Value>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, Value (&results)[Count]) {
        using Detector = NodataDetector<Value, Lowest>;
        const Detector detector(constants);
        if constexpr (Plain::presorts) {
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) results[n] = at(n, 0, 0);
            return apply_sorted<1>(
                [&](int n, int dy) { return presorted(Plain::row_of(at, n, dy), constants); }, constants,
                results);
        } else if constexpr (Plain::small) {
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) {
                Keys<Value, cells> window = Plain::window_of(at, n);
                const Word nodata_count = cells * Detector::one - sink_nodata(detector, window);
                results[n] =
                    select<digits, Detector>(sorted</*All=*/false>(window), Keys<Value, 0>{}, nodata_count);
            }
        } else {
            Word valid[Count] = {};
            Plain::for_each_cell([&](int dx, int dy) {
                PIXWELD_UNROLL
                for (int n = 0; n < Count; ++n) valid[n] += detector.is_valid(at(n, dx, dy));
            });
            Plain::search(
                [&](int n, int dx, int dy) {
                    return nodata_as_neutral</*Highest=*/true>(detector, at(n, dx, dy));
                },
                [&](int n) { return float(cells / 2 + (cells - valid[n]) / 2); }, results);
        }
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n)
            results[n] = detector.pick(detector.is_valid(at(n, 0, 0)), results[n], detector.nodata);
    }

private:
    // The number of bits in half the nodata count: for any small window, and for the usual case of few.
    static constexpr int digits = cells < 8 ? 2 : cells < 16 ? 3 : cells < 32 ? 4 : 5;
    static constexpr int few_digits = Radius - 1;

    /// Replaces nodata by the lowest value, and returns the number of valid samples.
    template <class Detector, class Value, int Size>
    static PIXWELD_DEVICE Word sink_nodata(const Detector& detector, Keys<Value, Size>& samples) {
        Word valid = 0;
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) {
            valid += detector.is_valid(samples[n]);
            samples[n] = nodata_as_neutral</*Highest=*/true>(detector, samples[n]);
        }
        return valid;
    }

    /// Finds all medians, given that half of each nodata count fits in `Digits` bits.
    template <int Stride, int Digits, class Detector, int Count, class Line, class Value>
    static PIXWELD_DEVICE void select_all(const Line& line, const Word (&nodata_count)[Count],
                                          Value (&results)[Count]) {
        Plain::template for_each_window<Stride, Count>(line, [&](int n, const auto& many, const auto& few) {
            results[n] = select<Digits, Detector>(many, few, nodata_count[n]);
        });
    }

    /// `median_of`, after shifting `many` down by half of `nodata_count`, one bit of that distance at a time.
    template <int Digits, class Detector, class Value, int Many, int Few>
    static PIXWELD_DEVICE Value select(Keys<Value, Many> many, const Keys<Value, Few>& few,
                                       Word nodata_count) {
        constexpr int middle = cells / 2;
        PIXWELD_UNROLL
        for (int digit = Digits - 1; digit >= 0; --digit) {
            const Word moves = nodata_count >> (digit + 1) & Detector::one;
            PIXWELD_UNROLL
            for (int n = middle - Few; n < Many; ++n) {
                const int from = n + (1 << digit);
                many[n] = Detector::pick(moves, from < Many ? many[smaller(from, Many - 1)] : Detector::top(),
                                         many[n]);
            }
        }
        return median_of(many, few);
    }
};

}  // namespace pixweld::device
