// How one page is stored, and the work that turns its rows into strips or tiles. Any thread may use it.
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

/// What `PageEncoder::cut` keeps from one block to the next.
struct CutBuffers {
    Buffer block;
    Buffer group;  ///< The samples of a few neighbouring planes.
};

class PageEncoder {
public:
    /// The page's storage must be settled.
    explicit PageEncoder(const Page& page);

    const Grid& grid() const { return grid_; }
    const BlockCoding& coding() const { return coding_; }
    int predictor() const { return predictor_; }
    bool compresses() const;

    /// The bytes of one row of a block, before compression.
    std::int64_t packed_row_size() const;

    /// Of the image's rows at `pixels`, the part that one block has, before compression. It lies in `spare`,
    /// or over `pixels`. Rows from `rows` up to `padded_rows` are zero. The blocks of the same rows must
    /// be cut in order, plane after plane.
    std::span<std::byte> cut(std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                             std::int64_t padded_rows, CutBuffers& spare) const;

    /// The bytes that `cut` holds in its buffers, where blocks are not simply rows.
    std::int64_t memory_to_cut() const;

    /// `pixels` are all the image's rows in that row of blocks. It may change them unless the page has
    /// overviews.
    EncodedRow encode(std::int64_t row, std::byte* pixels) const;

private:
    void copy_block(const std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                    CutBuffers& spare) const;

    /// Repeats the last column and row into the padding, whose edge JPEG would otherwise smear into the
    /// image.
    void extend_edges(std::span<std::byte> block, std::int64_t columns, std::int64_t rows) const;
    void predict(std::span<std::byte> block) const;

    Grid grid_;
    BlockCoding coding_;
    int predictor_;
    bool preserves_rows_;  ///< `encode` comes before the overviews are made of the same rows.
};

}  // namespace pixweld::tiff
