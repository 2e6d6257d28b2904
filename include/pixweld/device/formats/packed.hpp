// Turns a packing (see packings/packing.hpp) into a format with the interface of formats/frame.hpp.
#pragma once

#include "pixweld/device/formats/frame.hpp"
#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

/// A run must consist of whole groups. Reading repeats shared chroma for each of its pixels, and writing
/// takes it from the first of them.
template <class Packing>
struct Packed {
    static constexpr int channels = 3, planes = Packing::planes, across = Packing::across,
                         down = Packing::down;

    static PIXWELD_CONSTEXPR int run_size(int plane, int pixels) {
        return pixels / group * Packing::group_size(plane);
    }
    static PIXWELD_CONSTEXPR Offset offset_of(int plane, int x) {
        return Offset{x / group} * Packing::group_size(plane);
    }
    static PIXWELD_CONSTEXPR Offset row_size(int plane, int width) {
        return packed_row_size(planes, group, Packing::group_size(plane), Packing::row_alignment, plane,
                               width);
    }

    template <int Pixels>
    static PIXWELD_DEVICE float decode(const FrameRun<Packed, Pixels>& run, int pixel, int channel) {
        const int first = position_of<Pixels>(pixel, channel);
        if constexpr (bits == 8) return U8::decode(U8::get(run.bytes, first / 8));
        const int shift = first % 32;
        const Word word = in_bit_order(run.bytes.words[first / 32]);
        const Word next = shift + bits > 32 ? in_bit_order(run.bytes.words[first / 32 + 1]) : 0;
        const Word code = !Packing::big_endian ? funnel_shift(word, next, shift)
                          : shift + bits > 32  ? funnel_shift(next, word, 64 - shift - bits)
                                               : word >> (32 - shift - bits);
        return U16::decode((code & highest) | rounding_bias_bits);
    }

    template <int Pixels, class At>
    static PIXWELD_DEVICE void encode(FrameRun<Packed, Pixels>& run, const At& at, int inside) {
        [[maybe_unused]] float values[sizeof(run)] = {};
        run = {};
        PIXWELD_UNROLL
        for (int n = 0; n < 3 * Pixels; ++n) {
            const int pixel = n / 3;
            const int channel = n % 3;
            if (channel != luma && pixel % across != 0) continue;
            const float value = pixel < inside ? at(pixel, channel) : 0.0F;
            if constexpr (bits == 8) {
                values[position_of<Pixels>(pixel, channel) / 8] = value;
            } else {
                put(run.bytes.words, position_of<Pixels>(pixel, channel),
                    round_to_code<0, highest>(value) & highest);
            }
        }
        if constexpr (bits == 8) {
            encode_samples<U8>(run.bytes, values);
        } else {
            PIXWELD_UNROLL
            for (Word& word : run.bytes.words) word = in_bit_order(word);
        }
    }

private:
    static constexpr int bits = Packing::bits, group = Packing::group, highest = (1 << bits) - 1;

    /// The bit offset of a sample within a run.
    template <int Pixels>
    static PIXWELD_CONSTEXPR int position_of(int pixel, int channel) {
        static_assert(Pixels % group == 0, "a run is whole groups of pixels");
        const Field field = Packing::field(channel, pixel % group / (channel == luma ? 1 : across));
        return 8 * (FrameRun<Packed, Pixels>::start(field.plane) + run_size(field.plane, pixel)) + field.bit;
    }

    /// Converts, in either direction, between a word in memory and one whose bits are in the packing's order.
    static PIXWELD_DEVICE Word in_bit_order(Word word) {
        return Packing::big_endian ? permute_bytes(word, 0, 0x0123) : word;
    }

    static PIXWELD_DEVICE void put(Word* words, int first, Word code) {
        const int shift = first % 32;
        const Address both = Address{code} << (Packing::big_endian ? 64 - shift - bits : shift);
        words[first / 32] |= Word(Packing::big_endian ? both >> 32 : both);
        if (shift + bits > 32) words[first / 32 + 1] |= Word(Packing::big_endian ? both : both >> 32);
    }
};

}  // namespace pixweld::device
