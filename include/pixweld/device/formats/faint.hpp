// Unsigned codes on their way into sums in float64, without being converted.
//
// A conversion to float64 takes as long as four of its multiply-adds. But the bits of a code, as they are,
// are that code times the least number of either type. Weights that are larger by a power of two keep every
// product and sum among the normal numbers, so each rounds as it would have.
#pragma once

#include "pixweld/device/formats/frame.hpp"

namespace pixweld::device {

template <int Size>
struct FaintCode {
    static constexpr int size = Size;

    template <int Total>
    static PIXWELD_DEVICE Word get(const Bytes<Total>& bytes, int n) {
        return bytes.template extract<Size>(n * Size, 0);
    }
    static PIXWELD_DEVICE float decode(Word raw) { return from_bits(raw); }
};

template <class Format>
struct FaintOf {
    using Type = Format;
};
template <class Sample, int Channels, bool InPlanes>
requires(is_same<Sample, U8> || is_same<Sample, U16>) struct FaintOf<Plain<Sample, Channels, InPlanes>> {
    using Type = Plain<FaintCode<Sample::size>, Channels, InPlanes>;
};

/// The same format if it has no such codes.
template <class Format>
using FaintFormat = typename FaintOf<Format>::Type;

// The least float64 is 2^-1074, so a sum of their products is 2^-74 of the true one. A weight is below 2^24.
PIXWELD_DEVICE double faint_sample(float code) { return double_from_words(bits_of(code), 0); }
PIXWELD_DEVICE double faint_weight(float weight) { return double{weight} * 0x1p1000; }
PIXWELD_DEVICE float float_of_faint_sum(double sum) { return float(sum * 0x1p74); }

}  // namespace pixweld::device
