// A few consecutive bytes held in registers, and the ways to move them to and from memory.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// The widest access, up to 16 bytes, of which `size` is a multiple.
PIXWELD_CONSTEXPR int access_width(int size) { return (size & -size) < 16 ? (size & -size) : 16; }

template <int Size>
struct Bytes {
    static constexpr int word_count = (Size + 3) / 4;
    static constexpr int alignment = access_width(Size) < 4 ? 1 : access_width(Size);

    Word words[word_count];

    /// The `Length` (1 or 2) bytes at `position`, below the upper bytes of `fill`.
    template <int Length>
    PIXWELD_DEVICE Word extract(int position, Word fill) const {
        const Word first = position % 4;
        return permute_bytes(words[position / 4], fill, Length == 1 ? 0x7650 + first : 0x7610 + first * 0x11);
    }

    /// Puts the low `Length` (1 or 2) bytes of `value` at `position`. Fill each word from its start.
    template <int Length>
    PIXWELD_DEVICE void append(int position, Word value) {
        const int first = position % 4;
        Word& word = words[position / 4];
        word = first == 0 ? value
                          : permute_bytes(word, value,
                                          first == 1   ? 0x40
                                          : first == 2 ? 0x5410
                                                       : 0x4210);
    }

    /// `source` is a multiple of `alignment`.
    template <bool Early = false>
    PIXWELD_DEVICE void load_aligned(const Byte* source) {
        if constexpr (alignment == 1) {
            load_part(source, 0, Size);
        } else {
            PIXWELD_UNROLL
            for (int n = 0; n < Size / alignment; ++n) {
                load_words<alignment / 4, Early>(source + n * alignment, words + n * alignment / 4);
            }
        }
    }

    /// As `load_aligned` and `store_aligned`, where the address is a multiple of `access_width(Size)`, even
    /// of 2.
    PIXWELD_DEVICE void load_whole(const Byte* source) {
        if constexpr (access_width(Size) != 2) {
            load_aligned(source);
        } else {
            PIXWELD_UNROLL
            for (int n = 0; n < Size / 2; ++n)
                append<2>(2 * n, reinterpret_cast<const unsigned short*>(source)[n]);
        }
    }

    /// `load_whole` for words or half of one, well before their use.
    PIXWELD_DEVICE void load_early(const Byte* source) {
        static_assert(Size == 2 || Size % 4 == 0);
        if constexpr (Size == 2) {
            load_half_word<true>(source, words[0]);
        } else {
            load_aligned<true>(source);
        }
    }

    PIXWELD_DEVICE void store_whole(Byte* target) const {
        if constexpr (access_width(Size) != 2) {
            store_aligned(target);
        } else {
            PIXWELD_UNROLL
            for (int n = 0; n < Size / 2; ++n)
                reinterpret_cast<unsigned short*>(target)[n] =
                    static_cast<unsigned short>(words[n / 2] >> 16 * (n % 2));
        }
    }

    /// Loads from any address through whole words, so up to 3 bytes before and 7 after must be readable.
    PIXWELD_DEVICE void load_shifted(const Byte* source) {
        const Word skew = Word(address_of(source) % 4);
        const auto* aligned = reinterpret_cast<const Word*>(source - skew);
        Word low = aligned[0];
        PIXWELD_UNROLL
        for (int n = 0; n < word_count; ++n) {
            const Word high = aligned[n + 1];
            words[n] = funnel_shift(low, high, 8 * skew);
            low = high;
        }
    }

    /// Touches only the bytes from `begin` to `end`; the others become zero.
    PIXWELD_DEVICE void load_part(const Byte* source, int begin, int end) {
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) append<1>(n, n >= begin && n < end ? source[n] : 0);
    }

    // As `load_aligned` and `store_aligned`, for whole words of shared memory.
    PIXWELD_DEVICE void load_shared(const Byte* source) {
        PIXWELD_UNROLL
        for (int n = 0; n < Size / alignment; ++n) {
            const auto piece = reinterpret_cast<const AlignedWords<alignment / 4>*>(source)[n];
            PIXWELD_UNROLL
            for (int word = 0; word < alignment / 4; ++word)
                words[n * alignment / 4 + word] = piece.words[word];
        }
    }

    PIXWELD_DEVICE void store_shared(Byte* target) const {
        PIXWELD_UNROLL
        for (int n = 0; n < Size / alignment; ++n) {
            AlignedWords<alignment / 4> piece;
            PIXWELD_UNROLL
            for (int word = 0; word < alignment / 4; ++word)
                piece.words[word] = words[n * alignment / 4 + word];
            reinterpret_cast<AlignedWords<alignment / 4>*>(target)[n] = piece;
        }
    }

    PIXWELD_DEVICE void store_aligned(Byte* target) const {
        if constexpr (alignment == 1) {
            store_part(target, 0, Size);
        } else {
            PIXWELD_UNROLL
            for (int n = 0; n < Size / alignment; ++n) {
                store_words<alignment / 4>(target + n * alignment, words + n * alignment / 4);
            }
        }
    }

    PIXWELD_DEVICE void store_part(Byte* target, int begin, int end) const {
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) {
            if (n >= begin && n < end) target[n] = Byte(words[n / 4] >> 8 * (n % 4));
        }
    }
};

/// `Bytes::load_shifted` for global memory in two halves, since the second waits for the loads of the first.
template <int Size>
struct Skewed {
    static constexpr int count = Bytes<Size>::word_count;

    Bytes<Size> bytes;
    Word beyond;
    Word shift;

    template <bool Early = false>
    PIXWELD_DEVICE void load(const Byte* source) {
        load<Early>(source - address_of(source) % 4, Word(address_of(source) % 4));
    }

    template <bool Early = false>
    PIXWELD_DEVICE void load(const Byte* aligned, Word skew) {
        shift = 8 * skew;
        PIXWELD_UNROLL
        for (int n = 0; n <= count; ++n)
            load_words<1, Early>(aligned + 4 * n, n < count ? bytes.words + n : &beyond);
    }

    PIXWELD_DEVICE Bytes<Size> in_place() const {
        Bytes<Size> result;
        PIXWELD_UNROLL
        for (int n = 0; n < count; ++n)
            result.words[n] =
                funnel_shift(bytes.words[n], n + 1 < count ? bytes.words[n + 1] : beyond, shift);
        return result;
    }
};

/// How bytes lie to the ends of their row, which may be too near for a Skewed. Loading them singly would wait
/// for them at once. So that is left until they are wanted, and a Skewed a little further in brings them to
/// the nearest cache before.
struct RowEnds {
    int detour = 0;         ///< To that one. It is 0 for bytes that need none.
    bool has_words = true;  ///< The row is long enough for any.

    template <int Size>
    PIXWELD_DEVICE void find(Offset offset, Offset row_size) {
        const Offset over = offset + touched<Size> - row_size;
        detour = over > 0 ? -int(over) : offset < 3 ? 3 - int(offset) : 0;
        has_words = row_size >= 3 + touched<Size>;
    }

    /// How many lie in the row, or more than all.
    template <int Size>
    PIXWELD_DEVICE int inside() const {
        return touched<Size> + detour;
    }

private:
    template <int Size>
    static constexpr int touched = 4 * (Bytes<Size>::word_count + 1);
};

}  // namespace pixweld::device
