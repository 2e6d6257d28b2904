// Helpers for the formats that store uncompressed samples after a header: size limits, unaligned access and
// byte order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "core/formats.hpp"
#include "pixweld/error.hpp"
#include "platform/files.hpp"

namespace pixweld::raster {

/// Reads a range that the file had when it was opened. Throws a FileError if it has shrunk since.
inline void read_exactly(const platform::File& file, std::uint64_t offset, std::span<std::byte> bytes) {
    if (file.read(offset, bytes) != bytes.size()) throw FileError("it changed while being read");
}

/// Throws a FileError if the image is too large. Within these limits, no product of the sizes overflows.
inline void check_limits(std::uint64_t width, std::uint64_t height, std::size_t pixel_size) {
    if (width > max_extent / pixel_size || height > max_extent) {
        throw FileError(std::to_string(width) + "x" + std::to_string(height) +
                        " is past the limit of 2 GiB a row, or 2^31 - 1 rows");
    }
}

template <class Number>
Number load(const std::byte* sample) {
    Number number;
    std::memcpy(&number, sample, sizeof number);
    return number;
}

template <class Number>
void store(std::byte* sample, Number number) {
    std::memcpy(sample, &number, sizeof number);
}

/// Converts samples in place from the machine's byte order to `order`, or back.
inline void reorder(std::span<std::byte> samples, std::size_t sample_size, std::endian order) {
    if (order == std::endian::native) return;
    const auto swap_each = [samples]<class Word>(Word, auto byte_swap) {
        for (std::size_t at = 0; at < samples.size(); at += sizeof(Word))
            store<Word>(samples.data() + at, byte_swap(load<Word>(samples.data() + at)));
    };
    if (sample_size == 2) swap_each(std::uint16_t{}, [](auto word) { return __builtin_bswap16(word); });
    if (sample_size == 4) swap_each(std::uint32_t{}, [](auto word) { return __builtin_bswap32(word); });
    if (sample_size == 8) swap_each(std::uint64_t{}, [](auto word) { return __builtin_bswap64(word); });
}

inline void flip_rows(std::span<std::byte> rows, std::size_t row_size) {
    for (; rows.size() > row_size; rows = rows.subspan(row_size, rows.size() - 2 * row_size))
        std::swap_ranges(rows.data(), rows.data() + row_size, rows.last(row_size).data());
}

/// The first 40 bytes of a header's token, with unprintable ones replaced, for use in a message.
inline std::string printable_prefix(std::string_view word) {
    std::string text(word.substr(0, 40));
    std::ranges::replace_if(
        text, [](unsigned char symbol) { return symbol < ' ' || symbol > '~'; }, '?');
    return text;
}

}  // namespace pixweld::raster
