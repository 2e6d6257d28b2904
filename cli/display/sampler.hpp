// An even grid of an image's pixels, gathered from its rows as they go by. It stands in for the image where
// looking at every pixel would not pay: in a thumbnail, a histogram or a percentile.
#pragma once

#include <vector>

#include "pixweld/image.hpp"

namespace pixweld::cli {

class Sampler {
public:
    /// For a plain image of the size `whole`. The grid is at most `wanted`, and coarser for very deep pixels.
    Sampler(Size whole, const Format& format, Size wanted);

    /// Threads may bring different rows at once.
    void take(std::int64_t first_row, const ConstView& rows);

    /// Those that it needs, rising.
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
