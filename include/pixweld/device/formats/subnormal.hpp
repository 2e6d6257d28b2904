// Feeds U8 and U16 samples into weighted sums without converting them to floats.
//
// Read as a float32 or float64, the bits of an unsigned integer are a subnormal number: the integer times the
// smallest positive value. Scaling the weights up by a power of two keeps every product and sum normal, so
// each rounds exactly as it would have after a conversion.
#pragma once

#include "pixweld/device/formats/frame.hpp"

namespace pixweld::device {

/// A sample type whose `decode` gives the integer's bits as a subnormal float.
template <int Size>
struct SubnormalSample {
    static constexpr int size = Size;

    template <int Total>
    static PIXWELD_DEVICE Word get(const Bytes<Total>& bytes, int n) {
        return bytes.template extract<Size>(n * Size, 0);
    }
    static PIXWELD_DEVICE float decode(Word raw) { return from_bits(raw); }
};

template <class Format>
struct SubnormalFormatOf {
    using Type = Format;
};
template <class Sample, int Channels, bool InPlanes>
requires(is_same<Sample, U8> ||
         is_same<Sample, U16>) struct SubnormalFormatOf<Plain<Sample, Channels, InPlanes>> {
    using Type = Plain<SubnormalSample<Sample::size>, Channels, InPlanes>;
};

/// `Format` with its samples read as subnormals, or `Format` itself if they are not plain U8 or U16.
template <class Format>
using SubnormalFormat = typename SubnormalFormatOf<Format>::Type;

/// Scales a resize's weights up, and its finished sums back. No weight may exceed 2^7, and in a float32 sum
/// none may lie between 0 and 2^-80.
template <class Sum>
struct SubnormalScaling;

/// The smallest float32 is 2^-149.
template <>
struct SubnormalScaling<float> {
    static PIXWELD_DEVICE float sample(float code) { return code; }
    static PIXWELD_DEVICE float weight(float plain) { return multiply(plain, 0x1p120F); }
    static PIXWELD_DEVICE float finished(float sum) { return multiply(sum, 0x1p29F); }
};

/// The smallest float64 is 2^-1074.
template <>
struct SubnormalScaling<double> {
    static PIXWELD_DEVICE double sample(float code) { return double_from_words(bits_of(code), 0); }
    static PIXWELD_DEVICE double weight(float plain) { return double{plain} * 0x1p1000; }
    static PIXWELD_DEVICE float finished(double sum) { return float(sum * 0x1p74); }
};

}  // namespace pixweld::device
