// Compresses one strip or tile of a TIFF with any of the codecs that pixweld writes. Any thread may call
// these functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace pixweld::tiff {

/// How the strips or tiles of an image are compressed, and what their rows hold.
struct BlockCoding {
    int codec;  ///< The value of the Compression tag.
    std::int64_t width;
    int channels;
    int bits;
    int quality;             ///< The JPEG quality.
    int chroma_subsampling;  ///< The chroma subsampling factor if JPEG stores RGB as YCbCr. Otherwise 0.

    std::int64_t row_size() const { return (width * channels * bits + 7) / 8; }
};

/// An upper bound on the compressed size of a block of `rows` rows.
std::size_t compressed_bound(const BlockCoding& coding, std::int64_t rows);

/// Compresses one strip or tile into `output`, and returns the compressed size. Throws a FileError on
/// failure.
std::size_t compress_block(const BlockCoding& coding, std::span<std::byte> block,
                           std::span<std::byte> output);

}  // namespace pixweld::tiff
