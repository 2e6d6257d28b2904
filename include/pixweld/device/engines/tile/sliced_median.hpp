// A bit-sliced median for wide windows in a tile. It finds the median's bits from the highest down.
//
// Each block of 32 rows of a column is transposed into words that hold one bit of every row. One bit of a
// window then fits in a few words, and a single popcount covers a whole column of the cells that can still be
// the median.
#pragma once

#include "pixweld/device/engines/common/planes.hpp"

namespace pixweld::device {

/// The bit-sliced median of one tile. It overwrites the filtered planes of its input, which must have room
/// for whole blocks of `sliced_rows` rows. All threads of the block must call `run`.
template <class ThisStage, int Threads, class Input, class Output>
class SlicedMedian {
public:
    static PIXWELD_DEVICE void run(const Input& input, const Output& output, const float* constants) {
        const int blocks = (input.rows + sliced_rows - 1) / sliced_rows;
        for_each_cell<Threads>(input.columns, planes * blocks, [&](int column, Word line) {
            transpose_bits(input.template filtered<ThisStage::count>(line % planes, column,
                                                                     line / planes * sliced_rows));
        });
        __syncthreads();
        for_each_cell<Threads>(output.columns, planes * (output.rows / stack), [&](int column, Word line) {
            const int row = line / planes * stack;
            const auto block = [&](int n) {
                return input.template filtered<ThisStage::count>(line % planes, column,
                                                                 smaller(n, blocks - 1) * sliced_rows);
            };
            select(block(row / sliced_rows), block(row / sliced_rows + 1), row % sliced_rows, constants,
                   output.template filtered<ThisStage::count>(line % planes, column, row));
        });
    }

private:
    using Filter = typename ThisStage::Filter;
    using Sample = typename Filter::Sample;
    static constexpr Word planes = Input::channel_groups * ThisStage::count;
    static constexpr int radius = Filter::radius_x, side = 2 * radius + 1;
    static constexpr int bits = 8 * Sample::size;
    /// The vertically adjacent results that one thread computes.
    static constexpr int stack = sliced_stack(radius);
    /// `per_word` is the columns in one word: two, of 16 rows each, if the stack's windows are short enough.
    static constexpr int words = sliced_words(radius), per_word = words < side ? 2 : 1;

    /// A key whose low `bits` bits sort in the same order as the samples, with NaN last.
    static PIXWELD_DEVICE Word key_of(float sample) {
        if constexpr (Filter::integer) {
            return bits_of(add(sample, rounding_bias - Sample::lowest));
        } else {
            return is_nan(sample) ? ~Word{} : bits_of(sample) ^ (Word(int(bits_of(sample)) >> 31) | sign_bit);
        }
    }

    static PIXWELD_DEVICE float sample_of(Word key) {
        if constexpr (Filter::integer) {
            return float(int(key) + Sample::lowest);
        } else {
            return from_bits(key ^ (Word(int(~key) >> 31) | sign_bit));
        }
    }

    /// Transposes one block of a column, so that row n holds bit n of the keys of all its rows.
    static PIXWELD_DEVICE void transpose_bits(float* top) {
        Word rows[sliced_rows];
        PIXWELD_UNROLL
        for (int n = 0; n < sliced_rows; ++n) rows[n] = key_of(top[n * Input::stride]);
        PIXWELD_UNROLL
        for (int log_distance = 4; log_distance >= 0; --log_distance) {
            const int distance = 1 << log_distance;
            // Alternating groups of `distance` ones and zeros, such as 0x55555555 for a distance of 1.
            const Word low = ~Word{} / ((1U << distance) + 1);
            PIXWELD_UNROLL
            for (int n = 0; n < sliced_rows; ++n) {
                if ((n & distance) != 0) continue;
                const Word upper = rows[n], under = rows[n + distance];
                rows[n] = (upper & low) | (under << distance & ~low);
                rows[n + distance] = (upper >> distance & low) | (under & ~low);
            }
        }
        PIXWELD_UNROLL
        for (int n = 0; n < bits; ++n) top[n * Input::stride] = from_bits(rows[n]);
    }

    /// The mask of the cells in word `word` that belong to the window of a stack's top result.
    static PIXWELD_CONSTEXPR Word cells_of(int word) {
        Word cells = 0;
        for (int column = word * per_word; column < smaller((word + 1) * per_word, side); ++column) {
            const int extent = column_radius(Filter::shape, radius, column - radius);
            cells |= ((2U << 2 * extent) - 1) << (radius - extent + column % per_word * 16);
        }
        return cells;
    }

    /// Loads one bit of all cells in a stack's windows. They start `shift` rows into the block at `upper`,
    /// and continue in the block at `under`.
    static PIXWELD_DEVICE void load_bit(const float* upper, const float* under, Word shift, int bit,
                                        Word (&ones)[words]) {
        const auto column = [&](int n) {
            return funnel_shift(bits_of(upper[bit * Input::stride + n]),
                                bits_of(under[bit * Input::stride + n]), shift);
        };
        PIXWELD_UNROLL
        for (int word = 0; word < words; ++word) {
            ones[word] = column(word * per_word);
            if (per_word == 2 && word + 1 < words)
                ones[word] = permute_bytes(ones[word], column(2 * word + 1), 0x5410);
        }
    }

    /// Finds the medians of one stack, and stores them from `target` down. For `upper`, `under` and `shift`
    /// see `load_bit`.
    static PIXWELD_DEVICE void select(const float* upper, const float* under, Word shift,
                                      const float* constants, float* target) {
        Word ones[words];
        Word valid[words] = {};
        PIXWELD_NO_UNROLL
        for (int bit = 0; bit < (Filter::skips_nodata ? bits : 0); ++bit) {
            load_bit(upper, under, shift, bit, ones);
            PIXWELD_UNROLL
            for (int word = 0; word < words; ++word)
                valid[word] |= ones[word] ^ -(key_of(constants[0]) >> bit & 1);
        }

        Word candidates[stack][words];
        // The cells whose bits have all been 1 so far, as are those of a NaN's key.
        Word nans[words];
        int below[stack];  // The number of candidates that are below the median.
        Word found[stack] = {};
        PIXWELD_UNROLL
        for (int n = 0; n < stack; ++n) {
            int count = 0;
            PIXWELD_UNROLL
            for (int word = 0; word < words; ++word) {
                candidates[n][word] = cells_of(word) << n & (Filter::skips_nodata ? valid[word] : ~Word{});
                count += count_ones(candidates[n][word]);
                nans[word] = ~Word{};
            }
            below[n] = Filter::skips_nodata ? (count - 1) / 2 : Filter::cells / 2;
        }

        PIXWELD_NO_UNROLL
        for (int bit = bits - 1; bit >= 0; --bit) {
            load_bit(upper, under, shift, bit, ones);
            PIXWELD_UNROLL
            for (int word = 0; word < words; ++word) nans[word] &= ones[word];
            PIXWELD_UNROLL
            for (int n = 0; n < stack; ++n) {
                int zeros = 0;
                PIXWELD_UNROLL
                for (int word = 0; word < words; ++word)
                    zeros += count_ones(candidates[n][word] & ~ones[word]);
                const Word is_zero = zeros > below[n] ? ~Word{} : 0;
                below[n] -= int(zeros & ~is_zero);
                // `is_zero` is 0 or -1, so this appends the median's next bit.
                found[n] = 2 * found[n] + 1 + is_zero;
                PIXWELD_UNROLL
                for (int word = 0; word < words; ++word) candidates[n][word] &= ones[word] ^ is_zero;
            }
        }

        PIXWELD_UNROLL
        for (int n = 0; n < stack; ++n) {
            Word any = 0;
            PIXWELD_UNROLL
            for (int word = 0; word < (Filter::integer ? 0 : words); ++word)
                any |= nans[word] & cells_of(word) << n;
            const bool centre_is_nodata =
                Filter::skips_nodata &&
                (valid[radius / per_word] >> (radius + radius % per_word * 16 + n) & 1) == 0;
            target[n * Output::stride] =
                centre_is_nodata ? constants[0] : sample_of(any == 0 ? found[n] : ~Word{});
        }
    }
};

}  // namespace pixweld::device
