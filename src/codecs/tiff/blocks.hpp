// Strips and tiles as one thing: a grid of blocks, repeated for each plane.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "codecs/page.hpp"
#include "core/numbers.hpp"

namespace pixweld::tiff {

/// The most memory that one row of blocks may take when decoded, if their codec cannot give them in parts.
inline constexpr std::int64_t max_block_bytes = std::int64_t{1} << 31;

struct Grid {
    /// `strip_height` counts only where the page has no tiles.
    Grid(const Page& page, std::int64_t strip_height);

    std::int64_t image_width;
    std::int64_t image_height;
    bool tiled;
    std::int64_t width;  ///< Of a block.
    std::int64_t height;
    std::int64_t across;
    std::int64_t down;
    int planes;
    int channels;  ///< In a block.
    std::int64_t sample_size;

    bool operator==(const Grid&) const = default;

    /// Whether a block's bytes are simply rows of the image.
    bool holds_rows() const { return !tiled && planes == 1; }

    std::int64_t row_size() const { return width * channels * sample_size; }
    std::int64_t image_row_size() const { return image_width * channels * planes * sample_size; }
    std::int64_t image_rows(std::int64_t row) const { return std::min(height, image_height - row * height); }

    std::uint32_t index(int plane, std::int64_t row, std::int64_t column) const {
        return static_cast<std::uint32_t>((plane * down + row) * across + column);
    }

    /// Copies `rows` rows to a block, from the image's rows that it covers.
    void from_image(const std::byte* image, int plane, std::int64_t column, std::int64_t rows,
                    std::byte* block) const;
};

}  // namespace pixweld::tiff
