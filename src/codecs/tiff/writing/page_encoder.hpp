// Turns a page's rows into stored strips or tiles: extracts each block, packs its bits, applies the predictor
// and compresses it. A PageEncoder is immutable, so threads may share it.
#pragma once

#include <span>

#include "codecs/tiff/blocks.hpp"
#include "codecs/tiff/writing/compressors.hpp"
#include "core/buffer.hpp"

namespace pixweld::tiff {

/// A row of compressed blocks, plane after plane.
struct EncodedRow {
    Buffer bytes;
    std::vector<std::size_t> sizes;
};

/// The scratch buffers that `PageEncoder::extract_block` keeps from one block to the next.
struct BlockBuffers {
    Buffer block;
    Buffer group;  ///< The samples of a few neighbouring planes.
};

class PageEncoder {
public:
    /// The page must be finalised.
    explicit PageEncoder(const Page& page);

    const Grid& grid() const { return grid_; }
    const BlockCoding& coding() const { return coding_; }
    int predictor() const { return predictor_; }
    bool compresses() const;

    /// The bytes of one row of a block, before compression.
    std::int64_t packed_row_size() const;

    /// Extracts one block, uncompressed, from the image's rows at `pixels`. The result lies in `scratch`, or
    /// overwrites `pixels`. Rows from `rows` up to `padded_rows` are padding. The blocks of the same rows
    /// must be extracted in order, plane after plane.
    std::span<std::byte> extract_block(std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                                       std::int64_t padded_rows, BlockBuffers& scratch) const;

    /// The bytes that `extract_block` holds in its buffers, where blocks are not simply rows.
    std::int64_t memory_to_extract() const;

    /// Compresses one row of blocks. `pixels` are all the image's rows in it, and may be overwritten unless
    /// the page has overviews.
    EncodedRow encode(std::int64_t row, std::byte* pixels) const;

private:
    void copy_block(const std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                    BlockBuffers& scratch) const;

    /// Repeats the last column and row into the padding, whose edge JPEG would otherwise smear into the
    /// image.
    void extend_edges(std::span<std::byte> block, std::int64_t columns, std::int64_t rows) const;
    void apply_predictor(std::span<std::byte> block) const;

    Grid grid_;
    BlockCoding coding_;
    int predictor_;
    bool preserves_rows_;  ///< Set if overviews are made from the same rows after `encode`.
};

}  // namespace pixweld::tiff
