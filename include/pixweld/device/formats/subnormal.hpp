// Unsigned codes on their way into weighted sums, without being converted.
//
// The bits of a code, as they are, are that code times the least number of float32 or float64. Weights that
// are larger by a power of two keep every product and sum among the normal numbers, so each rounds as it
// would have.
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

/// For a resize's weights. None is above 2^7, and none of a sum in float32 between 0 and 2^-80.
template <class Sum>
struct Faint;

/// Its least number is 2^-149.
template <>
struct Faint<float> {
    static PIXWELD_DEVICE float sample(float code) { return code; }
    static PIXWELD_DEVICE float weight(float plain) { return multiply(plain, 0x1p120F); }
    static PIXWELD_DEVICE float finished(float sum) { return multiply(sum, 0x1p29F); }
};

/// Its least number is 2^-1074.
template <>
struct Faint<double> {
    static PIXWELD_DEVICE double sample(float code) { return double_from_words(bits_of(code), 0); }
    static PIXWELD_DEVICE double weight(float plain) { return double{plain} * 0x1p1000; }
    static PIXWELD_DEVICE float finished(double sum) { return float(sum * 0x1p74); }
};

}  // namespace pixweld::device
