#include "display/grid_sampler.hpp"

#include <algorithm>
#include <cstring>

#include "core/views.hpp"

namespace pixweld::cli {
namespace {

constexpr std::size_t max_grid_bytes = 8 << 20;

Image grid_for(Size whole, const Format& format, Size wanted) {
    Size grid{std::min(whole.width, wanted.width), std::min(whole.height, wanted.height)};
    while (format.size_in_bytes(grid.width, grid.height) > max_grid_bytes)
        grid = {(grid.width + 1) / 2, (grid.height + 1) / 2};
    return {grid.width, grid.height, format};
}

/// The middle pixel of each of `cells` equal parts of a line of `size` pixels.
std::vector<std::int64_t> centers_of(std::int64_t cells, std::int64_t size) {
    std::vector<std::int64_t> centers(static_cast<std::size_t>(cells));
    for (std::int64_t n = 0; n < cells; ++n) centers[n] = (2 * n + 1) * size / (2 * cells);
    return centers;
}

}  // namespace

GridSampler::GridSampler(Size whole, const Format& format, Size wanted)
    : whole_(whole),
      grid_(grid_for(whole, format, wanted)),
      columns_(centers_of(grid_.view().width, whole.width)),
      rows_(centers_of(grid_.view().height, whole.height)) {}

void GridSampler::add_rows(std::int64_t first_row, const ConstView& rows) {
    const View grid = grid_.view();
    const std::size_t pixel_size = grid.format.pixel_size();
    for (auto y = std::ranges::lower_bound(rows_, first_row);
         y != rows_.end() && *y < first_row + rows.height; ++y) {
        const std::byte* const from = row_of(rows, *y - first_row);
        std::byte* to = row_of(grid, y - rows_.begin());
        for (const std::int64_t x : columns_) {
            std::memcpy(to, from + x * pixel_size, pixel_size);
            to += pixel_size;
        }
    }
}

}  // namespace pixweld::cli
