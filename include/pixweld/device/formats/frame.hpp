// The interface of the memory formats that the frame, resize and gather engines read and write, and its
// implementation for whole samples. These engines work on runs (see interleaved.hpp), with the run's bytes
// from every plane. A format has these static members:
//
//     int channels, planes;
//     int across, down;                     // This many pixels share the first two channels (chroma).
//     int run_size(int plane, int pixels);  // In bytes. It is the same for all planes after the first.
//     Offset offset_of(int plane, int x);   // In bytes, from the start of the row.
//     Offset row_size(int plane, int width);
//
//     template <int Pixels>
//     float decode(const FrameRun<Format, Pixels>&, int pixel, int channel);
//
//     // Encodes the samples at(pixel, channel). Only the first `inside` pixels lie in the image.
//     template <int Pixels, class At>
//     void encode(FrameRun<Format, Pixels>&, const At& at, int inside);
#pragma once

#include "pixweld/device/formats/samples.hpp"
#include "pixweld/device/formats/surface.hpp"

namespace pixweld::device {

/// The stored bytes of a run of `Pixels` pixels, from all planes.
template <class Format, int Pixels>
struct FrameRun {
    /// The offset of a plane's bytes in `bytes`. Each plane starts a new word.
    static PIXWELD_CONSTEXPR int start(int plane) {
        const int first = (Format::run_size(0, Pixels) + 3) / 4;
        return plane == 0 ? 0 : 4 * (first + (plane - 1) * ((Format::run_size(1, Pixels) + 3) / 4));
    }

    Bytes<start(Format::planes)> bytes;

    template <int Size>
    PIXWELD_DEVICE Bytes<Size> get(int plane) const {
        Bytes<Size> part;
        PIXWELD_UNROLL
        for (int n = 0; n < part.word_count; ++n) part.words[n] = bytes.words[start(plane) / 4 + n];
        return part;
    }

    template <int Size>
    PIXWELD_DEVICE void set(int plane, const Bytes<Size>& part) {
        PIXWELD_UNROLL
        for (int n = 0; n < part.word_count; ++n) bytes.words[start(plane) / 4 + n] = part.words[n];
    }
};

/// Encodes `values` as consecutive samples that fill `bytes`.
template <class Sample, int Size>
PIXWELD_DEVICE void encode_samples(Bytes<Size>& bytes, const float (&values)[Size / Sample::size]) {
    if constexpr (is_same<Sample, U8>) {
        PIXWELD_UNROLL
        for (int n = 0; n < Size; n += 4)
            bytes.words[n / 4] = encode_bytes(values[n], values[n + 1], values[n + 2], values[n + 3]);
    } else {
        PIXWELD_UNROLL
        for (int n = 0; n < Size / Sample::size; ++n) Sample::put(bytes, n, Sample::encode(values[n]));
    }
}

/// A format of whole samples, either interleaved or with a plane for each channel.
template <class SampleType, int Channels, bool InPlanes>
struct Plain {
    using Sample = SampleType;
    static constexpr int channels = Channels, planes = InPlanes ? Channels : 1, across = 1, down = 1;

    static PIXWELD_CONSTEXPR int run_size(int /*plane*/, int pixels) {
        return pixels * Channels / planes * Sample::size;
    }
    static PIXWELD_CONSTEXPR Offset offset_of(int plane, int x) { return Offset{x} * run_size(plane, 1); }
    static PIXWELD_CONSTEXPR Offset row_size(int plane, int width) { return offset_of(plane, width); }

    template <int Pixels>
    static PIXWELD_DEVICE float decode(const FrameRun<Plain, Pixels>& run, int pixel, int channel) {
        return Sample::decode(Sample::get(run.bytes, index_of<Pixels>(pixel, channel)));
    }

    template <int Pixels, class At>
    static PIXWELD_DEVICE void encode(FrameRun<Plain, Pixels>& run, const At& at, int /*inside*/) {
        float values[sizeof(run) / Sample::size] = {};
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Channels; ++n)
            values[index_of<Pixels>(n / Channels, n % Channels)] = at(n / Channels, n % Channels);
        encode_samples<Sample>(run.bytes, values);
    }

private:
    template <int Pixels>
    static PIXWELD_CONSTEXPR int index_of(int pixel, int channel) {
        return InPlanes ? FrameRun<Plain, Pixels>::start(channel) / Sample::size + pixel
                        : pixel * Channels + channel;
    }
};

}  // namespace pixweld::device
