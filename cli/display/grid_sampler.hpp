// Collects an evenly spaced grid of an image's pixels while its rows stream past. Thumbnails, histograms and
// percentiles use the grid where reading every pixel would cost too much.
#pragma once

#include <vector>

#include "pixweld/image.hpp"

namespace pixweld::cli {

class GridSampler {
public:
    /// For an image of size `whole` in a plain format. The grid is at most `wanted` in size, and smaller
    /// where pixels have very many bytes.
    GridSampler(Size whole, const Format& format, Size wanted);

    /// Copies the grid's pixels out of these rows. Several threads may call this at once with different rows.
    void add_rows(std::int64_t first_row, const ConstView& rows);

    /// The image rows that the grid samples, in ascending order.
    const std::vector<std::int64_t>& rows() const { return rows_; }

    Size whole() const { return whole_; }
    ConstView view() const { return grid_.view(); }

private:
    Size whole_;
    Image grid_;
    std::vector<std::int64_t> columns_;
    std::vector<std::int64_t> rows_;
};

}  // namespace pixweld::cli
