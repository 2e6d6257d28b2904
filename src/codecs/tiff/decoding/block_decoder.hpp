// Decodes a page's blocks (strips or tiles) into pixels, either whole or streamed a few rows at a time. Each
// thread needs its own BlockDecoder. Damage is a FileError.
#pragma once

#include <memory>
#include <vector>

#include "codecs/tiff/decoding/decompressor.hpp"
#include "codecs/tiff/decoding/lines.hpp"

namespace pixweld::tiff {

/// A page whose block extents have been read.
struct OpenPage {
    const Layout& layout;
    std::vector<Extent> extents;
    std::uint64_t directory;  ///< The offset of its IFD.
    Repairs& repairs;
};

class BlockDecoder {
public:
    /// The bytes that `decode` and `stream` hold, besides the caller's pixels.
    static std::int64_t memory_to_decode(const Layout& layout);
    static std::int64_t memory_to_stream(const Layout& layout);

    explicit BlockDecoder(const platform::File& file) : file_(file) {}

    /// Decodes the block at one position of the grid, in all planes. Its first pixel goes to `pixels`.
    void decode(const OpenPage& page, std::int64_t row, std::int64_t column, std::byte* pixels,
                std::int64_t row_stride);

    /// Decodes rows of the image, and continues from there on the next call. With null `pixels` it only
    /// verifies them. A decoder that streams must stay with its page, and cannot be used after an error.
    void stream(const OpenPage& page, std::int64_t first_row, std::int64_t rows, std::byte* pixels);

private:
    /// Makes sure that there are at least `count` decompressors, all for the layout's codec.
    void make_decompressors(const Layout& layout, std::int64_t count);
    std::span<std::byte> buffer_for(const Layout& layout, int plane, std::int64_t rows, std::byte* pixels);
    void read_plain_strips(const OpenPage& page, std::int64_t first_row, std::int64_t rows,
                           std::byte* pixels);
    void stream_lines(const OpenPage& page, std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void seek(const OpenPage& page, std::int64_t first_row);

    const platform::File& file_;
    int codec_ = 0;
    /// When streaming: one for each plane of each column of blocks.
    std::vector<std::unique_ptr<Decompressor>> decompressors_;
    std::vector<Buffer> lines_;             ///< A buffer for each plane.
    std::vector<const std::byte*> planes_;  ///< Each plane's decompressed lines, or null for an absent block.
    LineConverter converter_;

    std::int64_t block_row_ = -1;     ///< The row of blocks that the decompressors are in.
    std::int64_t next_row_ = 0;       ///< The row of the image that the decompressors deliver next.
    Buffer shared_rows_;              ///< The rows of one subsampled line, when the caller reads it in parts.
    std::int64_t first_shared_ = -1;  ///< The first row in `shared_rows_`.
};

}  // namespace pixweld::tiff
