#include "codecs/npy/fortran_order.hpp"

#include <algorithm>
#include <utility>

#include "codecs/npy/strides.hpp"
#include "core/numbers.hpp"

namespace pixweld::npy {
namespace {

constexpr std::uint64_t min_segment_bytes = 256;
/// Not a power of two, or the segments would compete for the same sets of the cache.
constexpr std::uint64_t max_segment_bytes = 4000;
/// The total size of the segments that are transposed together.
constexpr std::int64_t group_bytes = 128 << 10;

}  // namespace

FortranOrderReader::FortranOrderReader(const Samples& samples, const Page& page, std::int64_t pages)
    : samples_(samples),
      page_(page),
      pages_(pages),
      planes_(page.storage.axes.channels_first ? 1 : page.format.channels),
      cell_samples_(pages * (page.format.channels / planes_)),
      cell_bytes_(cell_samples_ * static_cast<std::int64_t>(size_of(page.format.type))) {}

std::int64_t FortranOrderReader::slab_rows(std::uint64_t extra_bytes) const {
    const std::uint64_t spare_rows = extra_bytes / page_.row_size();
    if (pages_ > 1 && std::cmp_greater_equal(spare_rows, page_.height)) return page_.height;
    const std::uint64_t rows = std::min(count_that_fits(min_segment_bytes, cell_bytes_) + spare_rows,
                                        count_that_fits(max_segment_bytes, cell_bytes_));
    return std::min(static_cast<std::int64_t>(rows), page_.height);
}

std::uint64_t FortranOrderReader::memory() const {
    return slab_rows(0) * page_.row_size() + std::max(group_bytes, cell_bytes_);
}

void FortranOrderReader::read(std::int64_t page, std::int64_t first_row, std::int64_t rows,
                              std::byte* pixels) {
    const std::size_t row_size = page_.row_size();
    for (std::int64_t y = first_row; y < first_row + rows;) {
        if (page < first_page_ || page >= end_page_ || y < begin_ || y >= end_) fill(page, y);
        const std::int64_t count = std::min(end_, first_row + rows) - y;
        const std::int64_t slab_row = (page - first_page_) * (end_ - begin_) + y - begin_;
        pixels = std::copy_n(slab_.data() + slab_row * row_size, count * row_size, pixels);
        y += count;
    }
}

void FortranOrderReader::fill(std::int64_t first_page, std::int64_t first_row) {
    const std::uint64_t extra_bytes = extra_bytes_;
    const std::int64_t rows = slab_rows(extra_bytes);
    const std::uint64_t page_bytes = rows * page_.row_size();
    const auto pages = std::min<std::int64_t>(
        rows < page_.height ? 1 : count_that_fits(extra_bytes, page_bytes), pages_ - first_page);
    slab_.reserve(pages * page_bytes);
    first_page_ = first_page;
    end_page_ = first_page + pages;
    // The last slab is as tall as the others, so that its segments are as long.
    begin_ = std::min(first_row, page_.height - rows);
    end_ = begin_ + rows;

    const std::int64_t segment_rows = std::min(count_that_fits(group_bytes, cell_bytes_), rows);
    const std::int64_t group = count_that_fits(group_bytes, segment_rows * cell_bytes_);
    try {
        for (std::int64_t x = 0; x < page_.width; x += group) {
            for (int plane = 0; plane < planes_; ++plane) {
                for (std::int64_t y = begin_; y < end_; y += segment_rows)
                    transpose_block(plane, x, std::min(group, page_.width - x), y,
                                    std::min(segment_rows, end_ - y));
            }
        }
    } catch (...) {
        end_ = begin_;
        throw;
    }
}

void FortranOrderReader::transpose_block(int plane, std::int64_t x, std::int64_t columns, std::int64_t y,
                                         std::int64_t rows) {
    const std::int64_t segment_bytes = rows * cell_bytes_;
    std::byte* const segments = segments_.reserve(columns * segment_bytes);
    // Whole columns lie end to end, and one read gets them all.
    const std::int64_t columns_per_read = rows == page_.height ? columns : 1;
    for (std::int64_t n = 0; n < columns; n += columns_per_read) {
        samples_.read(((plane * page_.width + x + n) * page_.height + y) * cell_samples_,
                      columns_per_read * rows * cell_samples_, segments + n * segment_bytes);
    }

    const std::size_t size = size_of(page_.format.type);
    const std::size_t pixel_size = page_.format.pixel_size();
    const std::size_t row_size = page_.row_size();
    for (std::int64_t page = first_page_; page < end_page_; ++page) {
        for (int channel = 0; channel < page_.format.channels / planes_; ++channel) {
            const std::byte* const from = segments + (channel * pages_ + page) * size;
            std::byte* const to = slab_.data() +
                                  ((page - first_page_) * (end_ - begin_) + y - begin_) * row_size +
                                  x * pixel_size + (plane + channel) * size;
            for (std::int64_t row = 0; row < rows; ++row)
                copy_strided(from + row * cell_bytes_, segment_bytes, to + row * row_size, pixel_size,
                             columns, size);
        }
    }
}

}  // namespace pixweld::npy
