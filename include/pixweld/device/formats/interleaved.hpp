// The interleaved format, as the pointwise, sliding-window, separable and tile engines use it.
//
// Engines never compute a sample's position themselves. They load and store runs: a run is a fixed number of
// consecutive pixels of one row, which one thread holds in its registers.
#pragma once

#include "pixweld/device/formats/samples.hpp"
#include "pixweld/device/formats/surface.hpp"
#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

template <class SampleType, int Channels>
struct Interleaved {
    using Sample = SampleType;
    static constexpr int channels = Channels;
    static constexpr int pixel_size = Channels * Sample::size;

    /// `Pixels` consecutive pixels from column `x` of a row that is `width` pixels wide. A run may extend
    /// beyond either end of the row, and its functions then touch no memory outside it.
    template <int Pixels>
    struct Run {
        using Sample = SampleType;
        using Storage = Bytes<Pixels * pixel_size>;
        static constexpr int pixels = Pixels;
        /// The pixels of the row that `load_shifted` needs on either side of a run.
        static constexpr int margin = (7 + pixel_size - 1) / pixel_size;
        Storage bytes;

        static PIXWELD_DEVICE Byte* locate(const Surface& surface, Offset x, Word y) {
            return surface.data + y * surface.pitch + x * pixel_size;
        }

        static PIXWELD_DEVICE bool is_aligned(const Byte* address) {
            return address_of(address) % Storage::alignment == 0;
        }

        static PIXWELD_DEVICE bool has_aligned_rows(const Surface& surface) {
            return (address_of(surface.data) | Address(surface.pitch)) % Storage::alignment == 0;
        }

        /// How many pixels before the start of row `y` the first run must begin for all runs to be aligned,
        /// if that is possible. It solves lead * pixel_size = address (mod alignment).
        static PIXWELD_DEVICE int lead(const Surface& surface, Word y) {
            constexpr Word even = pixel_size & -pixel_size;
            constexpr Word odd = pixel_size / even;
            constexpr Word period = even < Storage::alignment ? Storage::alignment / even : 1;
            constexpr Word inverse = odd * odd * odd;  // The fourth power of an odd number is 1 (mod 16).
            return int(Word(address_of(locate(surface, 0, y))) / even * inverse % period);
        }

        /// Loads from any address: by whole words if the row has a margin on both sides, else byte by byte.
        PIXWELD_DEVICE void load(const Surface& surface, Offset x, Word y, Word width) {
            if (x >= margin && x + Pixels + margin <= width) {
                bytes.load_shifted(locate(surface, x, y));
            } else {
                load_part(surface, x, y, width);
            }
        }

        PIXWELD_DEVICE void load_part(const Surface& surface, Offset x, Word y, Word width) {
            bytes.load_part(locate(surface, x, y), first_byte(x), end_byte(x, width));
        }

        /// Loads from `x`, which must be inside the row, and continues at the row's start whenever it reaches
        /// the end.
        PIXWELD_DEVICE void load_wrapped(const Surface& surface, Word x, Word y, Word width) {
            PIXWELD_UNROLL
            for (int n = 0; n < Pixels * pixel_size; ++n) {
                bytes.template append<1>(n, locate(surface, x, y)[n % pixel_size]);
                if ((n + 1) % pixel_size == 0 && ++x == width) x = 0;
            }
        }

        PIXWELD_DEVICE void store(const Surface& surface, Offset x, Word y, Word width) const {
            Byte* address = locate(surface, x, y);
            const bool whole = x >= 0 && x + Pixels <= width;
            if (whole && is_aligned(address)) {
                bytes.store_aligned(address);
            } else if (Sample::size >= 4 && Storage::alignment > 4 && whole && address_of(address) % 4 == 0) {
                PIXWELD_UNROLL
                for (int n = 0; n < Storage::word_count; ++n)
                    store_words<1>(address + 4 * n, bytes.words + n);
            } else {
                bytes.store_part(address, first_byte(x), end_byte(x, width));
            }
        }

        PIXWELD_DEVICE typename Sample::Raw get(int pixel, int channel) const {
            return Sample::get(bytes, pixel * Channels + channel);
        }

        PIXWELD_DEVICE Pixel<Channels> pixel(int index) const {
            Pixel<Channels> result;
            PIXWELD_UNROLL
            for (int channel = 0; channel < Channels; ++channel)
                result[channel] = Sample::decode(get(index, channel));
            return result;
        }

        PIXWELD_DEVICE void put(int pixel, int channel, typename Sample::Raw raw) {
            Sample::put(bytes, pixel * Channels + channel, raw);
        }

        /// Sets every sample from the float that `at(pixel, channel)` returns.
        template <class At>
        PIXWELD_DEVICE void encode(At&& at) {
            const auto sample = [&](int n) -> float { return at(n / Channels, n % Channels); };
            if constexpr (is_same<Sample, U8> && Pixels * Channels % 4 == 0) {
                PIXWELD_UNROLL
                for (int n = 0; n < Pixels * Channels; n += 4) {
                    bytes.words[n / 4] = encode_bytes(sample(n), sample(n + 1), sample(n + 2), sample(n + 3));
                }
            } else {
                PIXWELD_UNROLL
                for (int n = 0; n < Pixels * Channels; ++n) Sample::put(bytes, n, Sample::encode(sample(n)));
            }
        }

    private:
        // The range of the run's bytes that lies inside the row.
        static PIXWELD_DEVICE int first_byte(Offset x) { return x < 0 ? int(-x) * pixel_size : 0; }
        static PIXWELD_DEVICE int end_byte(Offset x, Word width) {
            return int(width - x < Pixels ? width - x : Pixels) * pixel_size;
        }
    };
};

}  // namespace pixweld::device
