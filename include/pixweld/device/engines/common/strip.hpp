// One row of a strip, held in the registers of a warp.
//
// A strip is a range of columns that one warp processes from top to bottom. A "lane" is one of the warp's 32
// threads. Each lane holds a run of consecutive pixels, and the runs follow each other in the order of the
// lanes. Functions that shuffle or synchronise must be called by the whole warp.
#pragma once

#include "pixweld/device/filters/order.hpp"
#include "pixweld/device/formats/interleaved.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// The `word` of the lane that is `distance` to the right. The result is undefined beyond the warp's ends.
PIXWELD_DEVICE Word from_lane(Word word, int distance) {
    if (distance == 0) return word;
    return distance < 0 ? __shfl_up_sync(~0U, word, -distance) : __shfl_down_sync(~0U, word, distance);
}

PIXWELD_DEVICE int lane_index() { return int(threadIdx.x % warp_size); }

/// The warp's index in a block of `Threads`. The shuffle tells the compiler that it is the same in all lanes.
template <int Threads>
PIXWELD_DEVICE int warp_index() {
    const int warp = Threads == warp_size ? 0 : int(threadIdx.x / warp_size);
#if defined(__CUDACC__)
    return Threads == warp_size ? warp : __shfl_sync(~0U, warp, 0);
#else
    return warp;
#endif
}

/// The warp copies `size` bytes, at most `MaxSize`, from shared memory to a global address of any alignment,
/// writing whole sectors where it can. It may read one word beyond `size`.
template <int MaxSize>
PIXWELD_DEVICE void store_staged(const Word* staged, Byte* target, int size) {
    const int lane = lane_index();
    // The bytes before the target's first whole sector. A sector has 32 bytes, as many as a warp has lanes.
    const Word head = smaller(int(-address_of(target) % warp_size), size);
    const int whole = (size - head) / 4;
    const Word* const source = staged + head / 4 + lane;
    Byte* const own = opaque(target + (head + 4 * lane));
    PIXWELD_UNROLL_BY(8)
    for (int n = 0; n < MaxSize / 4; n += warp_size) {
        if (n >= whole - lane) continue;
        const Word word = funnel_shift(source[n], source[n + 1], head % 4 * 8);
        store_words<1>(own + 4 * n, &word);
    }
    const Word tail = head + 4 * whole + lane;
    if (Word(lane) < head) target[Word(lane)] = reinterpret_cast<const Byte*>(staged)[lane];
    if (tail < Word(size)) target[tail] = reinterpret_cast<const Byte*>(staged)[tail];
}

/// Stores `size` bytes from the runs of the lanes from `first_lane` on, through `store_staged`. `exchange` is
/// shared memory with room for all the warp's runs and one more word.
template <int Size>
PIXWELD_DEVICE void store_strip(const Bytes<Size>& run, int first_lane, Byte* target, int size,
                                Word* exchange) {
    static_assert(Size % 4 == 0, "a run is stored in whole words");
    constexpr int words = Size / 4;
    __syncwarp();
    PIXWELD_UNROLL
    for (int n = 0; n < words; ++n) exchange[lane_index() * words + n] = run.words[n];
    __syncwarp();
    store_staged<warp_size * Size>(exchange + first_lane * words, target, size);
    __syncwarp();
}

// FloatRow and IntegerRow hold a lane's run, and have the same members. `get` and `set` access a sample as
// raw bits, and `bits` converts a number to such bits. `neighbour` reads an element whose index may lie
// outside the run, and so in another lane.

template <int Pixels, int Channels>
struct FloatRow {
    using Value = float;
    /// `length` is the number of Values in each channel.
    static constexpr int pixels = Pixels, channels = Channels, length = Pixels;

    float values[Channels][Pixels];

    template <class Run>
    static PIXWELD_DEVICE FloatRow read(const Run& run) {
        FloatRow row;
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Channels; ++n) {
            row.values[n % Channels][n / Channels] = Run::Sample::decode(run.get(n / Channels, n % Channels));
        }
        return row;
    }

    template <class Run>
    PIXWELD_DEVICE void write(Run& run) const {
        run.encode([&](int pixel, int channel) { return values[channel][pixel]; });
    }

    PIXWELD_DEVICE FloatRow floats() const { return *this; }
    PIXWELD_DEVICE Word get(int channel, int pixel) const { return bits_of(values[channel][pixel]); }
    PIXWELD_DEVICE void set(int channel, int pixel, Word word) { values[channel][pixel] = from_bits(word); }
    static PIXWELD_DEVICE Word bits(float number) { return bits_of(number); }

    static PIXWELD_DEVICE float neighbour(const float (&line)[length], int index) {
        const int lane = divide_down(index, length);
        return from_bits(from_lane(bits_of(line[index - lane * length]), lane));
    }
};

/// A run of integer samples for rank filters, two to a register. Pixel n of the run's first half is paired
/// with pixel n of its second half, so that the neighbours of a pair form pairs too.
template <class Sample, int Pixels, int Channels>
struct IntegerRow {
    using Value = Pair<Sample>;
    static constexpr int pixels = Pixels, channels = Channels, length = Pixels / 2;
    static_assert(Pixels % 2 == 0);

    Value values[Channels][length];

    template <class Run>
    static PIXWELD_DEVICE IntegerRow read(const Run& run) {
        IntegerRow row;
        PIXWELD_UNROLL
        for (int n = 0; n < length * Channels; ++n) {
            // The byte offsets of the pair's two samples. The selector below takes the low half from the
            // first word, and the high half from the second, whose bytes are numbered from 4.
            const int low = n * Sample::size;
            const int high = low + length * Channels * Sample::size;
            row.values[n % Channels][n / Channels] = {
                permute_bytes(run.bytes.words[low / 4], run.bytes.words[high / 4],
                              spread + low % 4 * 0x11 + high % 4 * 0x1100 + 0x4400)};
        }
        return row;
    }

    template <class Run>
    PIXWELD_DEVICE void write(Run& run) const {
        if constexpr (is_same<typename Run::Sample, Sample>) {
            // Packs two consecutive samples of the run into a word.
            const auto two = [&](int n) {
                const int first = n / Channels;
                const int second = (n + 1) / Channels;
                return permute_bytes(values[n % Channels][first % length].halves,
                                     values[(n + 1) % Channels][second % length].halves,
                                     0x5410 + first / length * 0x22 + second / length * 0x2200);
            };
            PIXWELD_UNROLL
            for (int n = 0; n < Run::Storage::word_count; ++n) {
                if constexpr (Sample::size == 1 && length * Channels % 4 == 0) {
                    // Each inner permutation is shared by two words, one in each half of the run.
                    constexpr int half = Run::Storage::word_count / 2;
                    const auto pair = [&](int sample) {
                        return values[sample % Channels][sample / Channels].halves;
                    };
                    const int first = n % half * 4;
                    run.bytes.words[n] = permute_bytes(
                        permute_bytes(pair(first), pair(first + 1), 0x6240),
                        permute_bytes(pair(first + 2), pair(first + 3), 0x6240), n < half ? 0x5410 : 0x7632);
                } else {
                    run.bytes.words[n] =
                        Sample::size == 2 ? two(2 * n) : permute_bytes(two(4 * n), two(4 * n + 2), 0x6420);
                }
            }
        } else {
            floats().write(run);
        }
    }

    PIXWELD_DEVICE FloatRow<Pixels, Channels> floats() const {
        FloatRow<Pixels, Channels> row;
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Channels; ++n) {
            const int pixel = n % Pixels;
            row.values[n / Pixels][pixel] = values[n / Pixels][pixel % length].sample(pixel / length);
        }
        return row;
    }

    PIXWELD_DEVICE Word get(int channel, int pixel) const {
        return values[channel][pixel % length].halves >> pixel / length * 16;
    }
    PIXWELD_DEVICE void set(int channel, int pixel, Word word) {
        Word& halves = values[channel][pixel % length].halves;
        halves = permute_bytes(halves, word, pixel < length ? 0x3254 : 0x5410);
    }
    static PIXWELD_DEVICE Word bits(float number) { return permute_bytes(Sample::encode(number), 0, spread); }

    static PIXWELD_DEVICE Value neighbour(const Value (&line)[length], int index) {
        const int half = divide_down(index, length);
        const int lane = divide_down(half, 2);
        const Word halves = line[index - half * length].halves;
        if (half % 2 == 0) return {from_lane(halves, lane)};
        return {permute_bytes(from_lane(halves, lane), from_lane(halves, lane + 1), 0x5432)};
    }

private:
    /// The byte selector that copies a word's first sample into both halves.
    static constexpr Word spread = Sample::size == 1 ? 0x0000 : 0x1010;
};

/// Applies a pointwise chain to each pixel of `row`.
template <class Operations, class Row>
PIXWELD_DEVICE auto apply_to_row(const Row& row, const float* constants, const float* shared) {
    if constexpr (is_same<Operations, Chain<>>) {
        return row;
    } else {
        constexpr int channels = channels_after<Operations, Row::channels>;
        const FloatRow<Row::pixels, Row::channels> input = row.floats();
        FloatRow<Row::pixels, channels> result;
        PIXWELD_UNROLL
        for (int n = 0; n < Row::pixels; ++n) {
            Pixel<Row::channels> before;
            PIXWELD_UNROLL
            for (int channel = 0; channel < Row::channels; ++channel)
                before[channel] = input.values[channel][n];
            const Pixel<channels> after = Operations::apply(before, constants, shared);
            PIXWELD_UNROLL
            for (int channel = 0; channel < channels; ++channel) result.values[channel][n] = after[channel];
        }
        return result;
    }
}

}  // namespace pixweld::device
