// The compressions that a TIFF is written with. Any thread may use them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace pixweld::tiff {

/// How the strips or tiles of an image are compressed, and what their rows hold.
struct BlockCoding {
    int codec;  ///< TIFF's number.
    std::int64_t width;
    int channels;
    int bits;
    int quality;      ///< Of JPEG.
    int chroma_step;  ///< Where JPEG stores RGB as YCbCr: the side of the pixels that share chroma. Otherwise
                      ///< 0.

    std::int64_t row_size() const { return (width * channels * bits + 7) / 8; }
};

/// The most bytes that a block of so many rows can become.
std::size_t compressed_bound(const BlockCoding& coding, std::int64_t rows);

/// Compresses one strip or tile. Returns how much of `room` it has filled.
std::size_t compress_block(const BlockCoding& coding, std::span<std::byte> block, std::span<std::byte> room);

}  // namespace pixweld::tiff
