#include "codecs/tiff/blocks.hpp"

#include <cstring>

namespace pixweld::tiff {
namespace {

/// The first pixel of a block within a buffer, and the byte strides from there.
template <class Byte>
struct StridedPixels {
    Byte* first;
    std::int64_t row_stride;
    std::int64_t pixel_stride;
};

template <std::size_t Size>
void copy_spaced(const std::byte* source, std::int64_t source_stride, std::byte* target,
                 std::int64_t target_stride, std::int64_t count) {
    for (std::int64_t n = 0; n < count; ++n)
        std::memcpy(target + n * target_stride, source + n * source_stride, Size);
}

template <class Byte>
StridedPixels<Byte> in_block(const Grid& grid, Byte* block) {
    return {block, grid.row_size(), grid.channels * grid.sample_size};
}

template <class Byte>
StridedPixels<Byte> in_image(const Grid& grid, Byte* image, int plane, std::int64_t column) {
    const std::int64_t pixel_size = grid.sample_size * grid.channels * grid.planes;
    return {image + column * grid.width * pixel_size + plane * grid.sample_size, grid.image_row_size(),
            pixel_size};
}

void copy(const Grid& grid, StridedPixels<const std::byte> source, StridedPixels<std::byte> target,
          std::int64_t column, std::int64_t rows) {
    const std::int64_t pixels = std::min(grid.width, grid.image_width - column * grid.width);
    const auto copy_samples = grid.sample_size == 1   ? copy_spaced<1>
                              : grid.sample_size == 2 ? copy_spaced<2>
                              : grid.sample_size == 4 ? copy_spaced<4>
                                                      : copy_spaced<8>;
    for (std::int64_t y = 0; y < rows; ++y) {
        const std::byte* from = source.first + y * source.row_stride;
        std::byte* to = target.first + y * target.row_stride;
        if (grid.planes == 1) {
            std::memcpy(to, from, static_cast<std::size_t>(pixels * source.pixel_stride));
        } else {
            copy_samples(from, source.pixel_stride, to, target.pixel_stride, pixels);
        }
    }
}

}  // namespace

Grid::Grid(const Page& page, std::int64_t strip_height)
    : image_width(page.width),
      image_height(page.height),
      tiled(page.storage.tile_width > 0),
      width(tiled ? page.storage.tile_width : page.width),
      height(tiled ? page.storage.tile_height : std::clamp<std::int64_t>(strip_height, 1, page.height)),
      across(divide_up(image_width, width)),
      down(divide_up(image_height, height)),
      planes(page.storage.planar ? page.format.channels : 1),
      channels(page.format.channels / planes),
      sample_size(static_cast<std::int64_t>(size_of(page.format.type))) {}

void Grid::from_image(const std::byte* image, int plane, std::int64_t column, std::int64_t rows,
                      std::byte* block) const {
    copy(*this, in_image(*this, image, plane, column), in_block(*this, block), column, rows);
}

}  // namespace pixweld::tiff
