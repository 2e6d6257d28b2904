#include "codecs/tiff/decoding/block_decoder.hpp"

#include <algorithm>

namespace pixweld::tiff {
namespace {

StoredBlock block_at(const OpenPage& page, int plane, std::int64_t row, std::int64_t column) {
    const std::uint32_t index = page.layout.grid.index(plane, row, column);
    return {&page.layout, index, plane, row, page.extents[index], page.directory, &page.repairs};
}

std::int64_t width_of(const Grid& grid, std::int64_t column) {
    return std::min(grid.width, grid.image_width - column * grid.width);
}

/// The decompressed bytes of `rows` rows in all planes.
std::int64_t lines_size(const Layout& layout, std::int64_t rows) {
    return layout.size_of_rows(0, rows) + (layout.grid.planes - 1) * layout.size_of_rows(1, rows);
}

/// How many rows of a stream are converted at once: few enough to stay in the cache.
std::int64_t rows_at_once(const Layout& layout) {
    const int down = layout.coding.ycbcr.down();
    return down * count_that_fits<std::int64_t>(256 << 10, lines_size(layout, down));
}

}  // namespace

std::int64_t BlockDecoder::memory_to_decode(const Layout& layout) {
    const std::int64_t size = layout.size_of_rows(0, layout.grid.height);
    const auto input = static_cast<std::int64_t>(layout.largest_block);
    // WebP and LERC decode into a block of their own.
    const std::int64_t codec = !layout.can_stream() ? input + size
                               : layout.codec == COMPRESSION_ADOBE_DEFLATE
                                   ? input
                                   : Decompressor::memory_for(layout, size);
    return codec + (layout.holds_rows() ? 0 : lines_size(layout, layout.grid.height));
}

std::int64_t BlockDecoder::memory_to_stream(const Layout& layout) {
    const Grid& grid = layout.grid;
    const int down = layout.coding.ycbcr.down();
    const std::int64_t lines =
        layout.holds_rows() ? 0 : lines_size(layout, std::min(rows_at_once(layout), grid.image_height));
    if (layout.has_plain_strips()) return lines;
    return lines + (down > 1 ? down * layout.row_size() : 0) +
           grid.across * grid.planes * Decompressor::memory_for(layout, layout.size_of_rows(0, grid.height));
}

void BlockDecoder::decode(const OpenPage& page, std::int64_t row, std::int64_t column, std::byte* pixels,
                          std::int64_t row_stride) {
    const Layout& layout = page.layout;
    make_decompressors(layout, 1);
    Decompressor& stream = *decompressors_.front();
    for (int plane = 0; plane < layout.grid.planes; ++plane) {
        const StoredBlock block = block_at(page, plane, row, column);
        planes_[plane] = nullptr;
        if (block.extent.size == 0) continue;
        const std::span lines = buffer_for(layout, plane, layout.stored_rows(row), pixels);
        stream.start(block);
        stream.read(lines);
        stream.finish();
        converter_.restore(layout, plane, lines);
    }
    converter_.convert(layout, planes_,
                       {pixels, row_stride, width_of(layout.grid, column), layout.grid.image_rows(row)});
}

void BlockDecoder::stream(const OpenPage& page, std::int64_t first_row, std::int64_t rows,
                          std::byte* pixels) {
    const Layout& layout = page.layout;
    const Grid& grid = layout.grid;
    // Opening the file has checked that the blocks are present, and uncompressed ones have nothing else to
    // verify.
    if (pixels == nullptr && layout.codec == COMPRESSION_NONE) return;
    make_decompressors(layout, layout.has_plain_strips() ? 0 : grid.across * grid.planes);
    // A decompressor that is asked for a whole block may hold all of its input, so large requests are split.
    const std::int64_t max_rows =
        layout.holds_rows() && layout.codec == COMPRESSION_NONE ? rows : rows_at_once(layout);
    const int down = layout.coding.ycbcr.down();
    for (std::int64_t row = first_row, count = 0; row < first_row + rows; row += count) {
        std::byte* const target =
            pixels == nullptr ? nullptr : pixels + (row - first_row) * layout.row_size();
        count = std::min(max_rows, first_row + rows - row);
        if (layout.has_plain_strips()) {
            read_plain_strips(page, row, count, target);
            continue;
        }
        const std::int64_t rows_left = grid.image_rows(row / grid.height) - row % grid.height;
        const std::int64_t row_in_line = row % grid.height % down;
        count = std::min(count, rows_left);
        if (row_in_line == 0 && (count == rows_left || count >= down)) {
            if (count < rows_left) count -= count % down;
            stream_lines(page, row, count, target);
            continue;
        }
        // The request covers only part of a subsampled line, so that line is decoded once and kept.
        if (first_shared_ != row - row_in_line) {
            first_shared_ = row - row_in_line;
            stream_lines(page, first_shared_, std::min<std::int64_t>(down, rows_left + row_in_line),
                         shared_rows_.reserve(static_cast<std::size_t>(down * layout.row_size())));
        }
        count = std::min(count, down - row_in_line);
        if (target != nullptr)
            std::copy_n(shared_rows_.data() + row_in_line * layout.row_size(), count * layout.row_size(),
                        target);
    }
}

void BlockDecoder::make_decompressors(const Layout& layout, std::int64_t count) {
    if (codec_ != layout.codec) decompressors_.clear();
    codec_ = layout.codec;
    while (std::ssize(decompressors_) < count) decompressors_.push_back(make_decompressor(file_, codec_));
    lines_.resize(static_cast<std::size_t>(layout.grid.planes));
    planes_.resize(lines_.size());
}

/// Lines that are already rows of pixels go straight to the caller.
std::span<std::byte> BlockDecoder::buffer_for(const Layout& layout, int plane, std::int64_t rows,
                                              std::byte* pixels) {
    const auto size = static_cast<std::size_t>(layout.size_of_rows(plane, rows));
    std::byte* const lines = layout.holds_rows() ? pixels : lines_[plane].reserve(size);
    planes_[plane] = lines;
    return {lines, size};
}

/// Reads uncompressed strips, with one read for each sequence of them that is contiguous in the file.
void BlockDecoder::read_plain_strips(const OpenPage& page, std::int64_t first_row, std::int64_t rows,
                                     std::byte* pixels) {
    const Layout& layout = page.layout;
    const Grid& grid = layout.grid;
    const std::int64_t end = first_row + rows;
    const auto size_of = [line = layout.line_size(0)](std::int64_t count) {
        return static_cast<std::size_t>(count * line);
    };
    for (int plane = 0; plane < grid.planes; ++plane) {
        const std::span lines = buffer_for(layout, plane, rows, pixels);
        const auto offset_of = [&](std::int64_t row) {
            return page.extents[grid.index(plane, row / grid.height, 0)].offset + size_of(row % grid.height);
        };
        for (std::int64_t row = first_row, next = row; row < end; row = next) {
            do {
                next = std::min(end, (next / grid.height + 1) * grid.height);
            } while (next < end && offset_of(next) - offset_of(row) == size_of(next - row));
            read_stored(file_, layout, offset_of(row),
                        lines.subspan(size_of(row - first_row), size_of(next - row)));
        }
        converter_.restore(layout, plane, lines);
    }
    if (!layout.holds_rows())
        converter_.convert(layout, planes_, {pixels, layout.row_size(), grid.image_width, rows});
}

/// The rows must start at a line, and lie in one row of blocks.
void BlockDecoder::stream_lines(const OpenPage& page, std::int64_t first_row, std::int64_t rows,
                                std::byte* pixels) {
    const Layout& layout = page.layout;
    const Grid& grid = layout.grid;
    seek(page, first_row);
    const std::int64_t rows_before = first_row % grid.height;
    const bool last = rows_before + rows == grid.image_rows(block_row_);
    for (std::int64_t column = 0; column < grid.across; ++column) {
        for (int plane = 0; plane < grid.planes; ++plane) {
            const StoredBlock block = block_at(page, plane, block_row_, column);
            planes_[plane] = nullptr;
            if (block.extent.size == 0) continue;
            Decompressor& stream = *decompressors_[column * grid.planes + plane];
            stream.skip(layout.size_of_rows(plane, first_row - next_row_ + (pixels == nullptr ? rows : 0)));
            if (pixels != nullptr) {
                const std::span lines = buffer_for(layout, plane, rows, pixels);
                stream.read(lines);
                converter_.restore(layout, plane, lines);
            }
            if (!last) continue;
            stream.skip(block.size() - layout.size_of_rows(plane, rows_before + rows));
            stream.finish();
        }
        if (pixels == nullptr) continue;
        converter_.convert(layout, planes_,
                           {pixels + column * grid.width * layout.pixel_size(), layout.row_size(),
                            width_of(grid, column), rows});
    }
    next_row_ = first_row + rows;
}

/// Positions the decompressors in the blocks that hold `first_row`, at or before that row.
void BlockDecoder::seek(const OpenPage& page, std::int64_t first_row) {
    const Grid& grid = page.layout.grid;
    if (block_row_ == first_row / grid.height && next_row_ <= first_row) return;
    block_row_ = first_row / grid.height;
    next_row_ = block_row_ * grid.height;
    for (std::int64_t column = 0; column < grid.across; ++column) {
        for (int plane = 0; plane < grid.planes; ++plane) {
            const StoredBlock block = block_at(page, plane, block_row_, column);
            if (block.extent.size > 0) decompressors_[column * grid.planes + plane]->start(block);
        }
    }
}

}  // namespace pixweld::tiff
