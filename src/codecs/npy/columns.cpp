#include "codecs/npy/columns.hpp"

#include <algorithm>
#include <cstring>

#include "core/numbers.hpp"

namespace pixweld::npy {
namespace {

constexpr std::uint64_t shortest_run = 256;
/// Not a power of two, or the runs would compete for the same sets of the cache.
constexpr std::uint64_t longest_run = 4000;
/// Of the runs that are turned into rows together.
constexpr std::int64_t group_bytes = 128 << 10;

template <std::size_t Size>
void transpose(const std::byte* runs, std::int64_t columns, std::int64_t rows, const Page& page,
               std::byte* target) {
    const std::size_t pixel_size = page.format.pixel_size();
    const std::size_t row_size = page.row_size();
    for (std::int64_t y = 0; y < rows; ++y) {
        for (std::int64_t x = 0; x < columns; ++x)
            std::memcpy(target + y * row_size + x * pixel_size, runs + (x * rows + y) * Size, Size);
    }
}

}  // namespace

std::int64_t Columns::slab_rows(std::uint64_t allowed) const {
    const std::size_t size = size_of(page_.format.type);
    const std::uint64_t rows = std::min(shortest_run / size + allowed / page_.row_size(), longest_run / size);
    return std::min(static_cast<std::int64_t>(rows), page_.height);
}

std::uint64_t Columns::memory() const { return slab_rows(0) * page_.row_size() + group_bytes; }

void Columns::read(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    const std::size_t row_size = page_.row_size();
    for (std::int64_t y = first_row; y < first_row + rows;) {
        if (y < begin_ || y >= end_) fill(y);
        const std::int64_t count = std::min(end_, first_row + rows) - y;
        pixels = std::copy_n(slab_.data() + (y - begin_) * row_size, count * row_size, pixels);
        y += count;
    }
}

void Columns::fill(std::int64_t first_row) {
    // The last slab is as tall as the others, so that its runs are as long.
    const std::int64_t rows = slab_rows(allowed_);
    begin_ = end_ = std::min(first_row, page_.height - rows);
    const auto size = static_cast<std::int64_t>(size_of(page_.format.type));
    const auto turn = size == 1   ? transpose<1>
                      : size == 2 ? transpose<2>
                      : size == 4 ? transpose<4>
                                  : transpose<8>;
    const std::int64_t group = std::min(fitting(group_bytes, rows * size), page_.width);
    std::byte* const slab = slab_.reserve(rows * page_.row_size());
    std::byte* const runs = runs_.reserve(group * rows * size);

    for (std::int64_t x = 0; x < page_.width; x += group) {
        const std::int64_t columns = std::min(group, page_.width - x);
        // Whole columns lie end to end, and one read gets them all.
        const std::int64_t together = rows == page_.height ? columns : 1;
        for (int channel = 0; channel < page_.format.channels; ++channel) {
            for (std::int64_t n = 0; n < columns; n += together) {
                samples_.read((channel * page_.width + x + n) * page_.height + begin_, together * rows,
                              runs + n * rows * size);
            }
            turn(runs, columns, rows, page_, slab + (x * page_.format.channels + channel) * size);
        }
    }
    end_ = begin_ + rows;
}

}  // namespace pixweld::npy
