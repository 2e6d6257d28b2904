// The geometry of a TIFF's blocks. A block is a strip or a tile, and the blocks of a page form a grid that is
// repeated for each plane. As everywhere in this folder, a strip is TIFF's: consecutive whole rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "codecs/page.hpp"
#include "core/numbers.hpp"

namespace pixweld::tiff {

/// The most memory that one decoded row of blocks may take, if their codec cannot decode them incrementally.
inline constexpr std::int64_t max_block_bytes = std::int64_t{1} << 31;

struct Grid {
    /// `strip_height` is used only if the page has no tiles.
    Grid(const Page& page, std::int64_t strip_height);

    std::int64_t image_width;
    std::int64_t image_height;
    bool tiled;
    std::int64_t width;  ///< The width of a block. `across` and `down` count blocks.
    std::int64_t height;
    std::int64_t across;
    std::int64_t down;
    int planes;
    int channels;  ///< The channels in one block: 1 if the page is planar.
    std::int64_t sample_size;

    bool operator==(const Grid&) const = default;

    /// Whether a block's bytes are simply rows of the image.
    bool holds_rows() const { return !tiled && planes == 1; }

    /// The bytes in one row of a block.
    std::int64_t row_size() const { return width * channels * sample_size; }
    std::int64_t image_row_size() const { return image_width * channels * planes * sample_size; }
    /// The image's rows in row `row` of the grid, which are fewer than `height` only in the last.
    std::int64_t image_rows(std::int64_t row) const { return std::min(height, image_height - row * height); }

    /// A block's position in the IFD's lists of offsets and byte counts.
    std::uint32_t index(int plane, std::int64_t row, std::int64_t column) const {
        return static_cast<std::uint32_t>((plane * down + row) * across + column);
    }

    /// Copies `rows` rows into a block. `image` points to the first of the image's rows that the block
    /// covers.
    void from_image(const std::byte* image, int plane, std::int64_t column, std::int64_t rows,
                    std::byte* block) const;
};

}  // namespace pixweld::tiff
