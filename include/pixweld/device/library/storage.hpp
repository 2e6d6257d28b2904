// Support for users' own formats: the compile-time check of a packing, and the storage format for a codec.
#pragma once

#include "pixweld/device/formats/packed.hpp"
#include "pixweld/device/library/basics.hpp"

namespace pixweld::kernels::detail {

/// Whether a packing follows the rules that device::Packed relies on to read and write it correctly.
template <class Packing>
constexpr bool is_valid_packing() {
    constexpr int bits = Packing::bits, group = Packing::group, planes = Packing::planes;
    if (bits < (Packing::yuv ? 8 : 1) || bits > 16 || planes < 1 || planes > 3 || Packing::across <= 0 ||
        Packing::across > 2 || Packing::down <= 0 || Packing::down > (planes > 1 ? 2 : 1) || group < 1 ||
        group > 16 || group % Packing::across != 0 || Packing::row_alignment <= 0) {
        return false;
    }
    if (planes > 1 &&
        (Packing::group_size(0) % group != 0 || Packing::group_size(planes - 1) != Packing::group_size(1))) {
        return false;
    }
    // Room for three channels of the largest group.
    device::Field fields[3 * 16] = {};
    int count = 0;
    for (int channel = 0; channel < 3; ++channel) {
        for (int n = 0; n < group / (channel == device::luma ? 1 : Packing::across); ++n) {
            const device::Field field = Packing::field(channel, n);
            if (field.plane < 0 || field.plane >= planes || field.bit < 0 ||
                field.bit + bits > 8 * Packing::group_size(field.plane) ||
                (bits == 8 && field.bit % 8 != 0) ||
                (planes > 1 && (field.plane == 0) != (channel == device::luma))) {
                return false;
            }
            // A plane that holds only luma ends with the last pixel, so each pixel's field must lie in its
            // own bytes.
            const int share = 8 * Packing::group_size(0) / group;
            if (planes > 1 && field.plane == 0 &&
                (field.bit < n * share || field.bit + bits > (n + 1) * share))
                return false;
            for (int other = 0; other < count; ++other) {
                const int distance = fields[other].bit - field.bit;
                if (fields[other].plane == field.plane && distance > -bits && distance < bits) return false;
            }
            fields[count++] = field;
        }
    }
    return true;
}

/// A codec is a type with the members below. `word` holds a pixel's bytes, with the first in its lowest bits.
///
///     static constexpr int size, channels, white;  // `size` is in bytes.
///     static __device__ Pixel<channels> decode(unsigned word);
///     static __device__ unsigned encode(Pixel<channels>);  // Samples arrive clipped to 0 and `white`.
template <class Codec>
struct CodedStorage {
    static constexpr int channels = Codec::channels, planes = 1, across = 1, down = 1;
    static_assert(Codec::size >= 1 && Codec::size <= 4 && Codec::white >= 1 &&
                      (Codec::white % 2 == 1 || (Codec::white & (Codec::white - 1)) == 0),
                  "pixweld: a codec's pixels have 1 to 4 bytes, and its white is odd or a power of two");

    static PIXWELD_CONSTEXPR int run_size(int /*plane*/, int pixels) { return pixels * Codec::size; }
    static PIXWELD_CONSTEXPR Offset offset_of(int /*plane*/, int x) { return Offset{x} * Codec::size; }
    static PIXWELD_CONSTEXPR Offset row_size(int plane, int width) { return offset_of(plane, width); }

    template <int Pixels>
    static PIXWELD_DEVICE float decode(const device::FrameRun<CodedStorage, Pixels>& run, int pixel,
                                       int channel) {
        Word word = 0;
        PIXWELD_UNROLL
        for (int n = 0; n < Codec::size; ++n)
            word |= run.bytes.template extract<1>(pixel * Codec::size + n, 0) << 8 * n;
        return Codec::decode(word)[channel];
    }

    template <int Pixels, class At>
    static PIXWELD_DEVICE void encode(device::FrameRun<CodedStorage, Pixels>& run, const At& at,
                                      int /*inside*/) {
        PIXWELD_UNROLL
        for (int pixel = 0; pixel < Pixels; ++pixel) {
            Pixel<channels> clipped;
            PIXWELD_UNROLL
            for (int channel = 0; channel < channels; ++channel)
                clipped[channel] = device::at_most(device::at_least(at(pixel, channel), 0), Codec::white);
            const Word word = Codec::encode(clipped);
            PIXWELD_UNROLL
            for (int n = 0; n < Codec::size; ++n)
                run.bytes.template append<1>(pixel * Codec::size + n, word >> 8 * n);
        }
    }
};

}  // namespace pixweld::kernels::detail
