// A few consecutive bytes held in registers, and their loads and stores. Each function states the alignment
// that it needs and any bytes beyond its own that it touches.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// The widest memory access, up to 16 bytes, that divides `size`. `size & -size` is its lowest set bit.
PIXWELD_CONSTEXPR int access_width(int size) { return (size & -size) < 16 ? (size & -size) : 16; }

/// `Size` bytes in words, with the first byte in the lowest bits of the first word.
template <int Size>
struct Bytes {
    static constexpr int word_count = (Size + 3) / 4;
    static constexpr int alignment = access_width(Size) < 4 ? 1 : access_width(Size);

    Word words[word_count];

    /// Returns `fill` with its low `Length` (1 or 2) bytes replaced by the bytes at `position`.
    template <int Length>
    PIXWELD_DEVICE Word extract(int position, Word fill) const {
        const Word first = position % 4;
        return permute_bytes(words[position / 4], fill, Length == 1 ? 0x7650 + first : 0x7610 + first * 0x11);
    }

    /// Puts the low `Length` (1 or 2) bytes of `value` at `position`. Each word must be filled in order from
    /// its first byte.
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

    /// `source` must be a multiple of `alignment`.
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

    /// `load_whole` and `store_whole` are like `load_aligned` and `store_aligned`, but also make 2-byte
    /// accesses. The address must be a multiple of `access_width(Size)`.
    PIXWELD_DEVICE void load_whole(const Byte* source) {
        if constexpr (access_width(Size) != 2) {
            load_aligned(source);
        } else {
            PIXWELD_UNROLL
            for (int n = 0; n < Size / 2; ++n)
                append<2>(2 * n, reinterpret_cast<const unsigned short*>(source)[n]);
        }
    }

    /// `load_whole` for a load that is issued well before its use: see `Early` in intrinsics.hpp.
    PIXWELD_DEVICE void load_early(const Byte* source) {
        static_assert(Size == 2 || Size % 4 == 0);
        if constexpr (Size == 2) {
            load_half_word</*Early=*/true>(source, words[0]);
        } else {
            load_aligned</*Early=*/true>(source);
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

    /// Loads from any address by reading whole words, so up to 3 bytes before and 7 after must be readable.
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

    /// Reads only the bytes from `begin` up to `end`. The others become zero.
    PIXWELD_DEVICE void load_part(const Byte* source, int begin, int end) {
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) append<1>(n, n >= begin && n < end ? source[n] : 0);
    }

    // `load_aligned` and `store_aligned` for shared memory. `Size` must be whole words.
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

    /// Writes only the bytes from `begin` up to `end`, one by one, at any alignment.
    PIXWELD_DEVICE void store_part(Byte* target, int begin, int end) const {
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) {
            if (n >= begin && n < end) target[n] = Byte(words[n / 4] >> 8 * (n % 4));
        }
    }
};

/// `Bytes::load_shifted` for global memory, split in two. `load` issues the loads, and `shifted` waits for
/// them, so other work can go in between.
template <int Size>
struct UnalignedLoad {
    static constexpr int count = Bytes<Size>::word_count;

    Bytes<Size> bytes;
    Word beyond;  ///< The word after `bytes`, which supplies the last bytes of a misaligned load.
    Word shift;   ///< The misalignment, in bits.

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

    PIXWELD_DEVICE Bytes<Size> shifted() const {
        Bytes<Size> result;
        PIXWELD_UNROLL
        for (int n = 0; n < count; ++n)
            result.words[n] =
                funnel_shift(bytes.words[n], n + 1 < count ? bytes.words[n + 1] : beyond, shift);
        return result;
    }
};

/// Handles bytes that are so near an end of their row that an UnalignedLoad would read outside it. They must
/// be loaded one by one, which stalls the thread at once. So that is put off until they are needed, and an
/// UnalignedLoad a little further inside the row first brings them into the L1 cache.
struct RowEndGuard {
    int inset = 0;          ///< The offset to that safe load, or 0 if the bytes are not near an end.
    bool has_words = true;  ///< Whether the row is long enough for any UnalignedLoad.

    /// Sets the members for `Size` bytes that start at `offset` in a row of `row_size` bytes.
    template <int Size>
    PIXWELD_DEVICE void find(Offset offset, Offset row_size) {
        const Offset over = offset + touched<Size> - row_size;
        inset = over > 0 ? -int(over) : offset < 3 ? 3 - int(offset) : 0;
        has_words = row_size >= 3 + touched<Size>;
    }

    /// How many of the bytes lie inside the row. It may exceed `Size`.
    template <int Size>
    PIXWELD_DEVICE int inside() const {
        return touched<Size> + inset;
    }

private:
    /// The bytes that an UnalignedLoad reads.
    template <int Size>
    static constexpr int touched = 4 * (Bytes<Size>::word_count + 1);
};

}  // namespace pixweld::device
