// How one page is stored, and the work that turns its rows into strips or tiles. Any thread may use it.
#pragma once

#include <span>

#include "codecs/tiff/blocks.hpp"
#include "core/buffer.hpp"

namespace pixweld::tiff {

/// A row of compressed blocks, plane after plane.
struct EncodedRow {
    Buffer bytes;
    std::vector<std::size_t> sizes;
};

class PageEncoder {
public:
    /// The page's storage must be settled.
    explicit PageEncoder(const Page& page);

    const Grid& grid() const { return grid_; }
    bool compresses() const;

    /// Those that say how the samples are stored, less the places of the blocks.
    const std::vector<Tag>& tags() const { return tags_; }

    /// The bytes of one row of a block, before compression.
    std::int64_t packed_row_size() const;

    /// Of the image's rows at `pixels`, the part that one block has, before compression. It lies in `spare`,
    /// or over `pixels`. Rows from `rows` up to `padded_rows` are zero.
    std::span<std::byte> cut(std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                             std::int64_t padded_rows, Buffer& spare) const;

    /// May change `pixels`, which are all the image's rows in that row of blocks.
    EncodedRow encode(std::int64_t row, std::byte* pixels) const;

private:
    void predict(std::span<std::byte> block) const;

    Grid grid_;
    int codec_;
    int predictor_;
    int bits_;
    std::vector<Tag> tags_;
};

}  // namespace pixweld::tiff
