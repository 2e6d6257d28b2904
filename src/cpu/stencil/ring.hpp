// The ring buffer that holds the few input rows that a stage's window still needs. It owns no memory.
//
// Rows arrive in order from `first_row()`, and continue at the top of the image after its last row. A
// wrapping border thus gets the far edge before the near one, and no row is computed twice. A tile that wraps
// all the way round needs the first rows again at its end, so those are retained.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/numbers.hpp"
#include "cpu/stencil/stage.hpp"

namespace pixweld::cpu {

/// The pitch for planes of at least `size` bytes. It is an odd number of cache lines, which spreads the
/// planes over all cache sets.
inline std::size_t plane_size_for(std::size_t size) { return (divide_up(size, granule) | 1) * granule; }

class Ring {
public:
    /// The stage will compute rows of `columns` columns from row `first_result` on, in an image of
    /// `height` rows. `may_wrap` says whether this stage or a later one wraps vertically.
    Ring(const Stage& stage, std::size_t columns, std::int64_t height, std::int64_t first_result,
         bool may_wrap);

    std::size_t size_in_bytes() const { return row_size_ * static_cast<std::size_t>(slots_ + 1); }

    /// Starts to use `memory`, which must have `size_in_bytes()` bytes and be aligned to a granule.
    void attach(std::byte* memory);

    std::size_t plane_size() const { return plane_size_; }
    std::int64_t first_row() const { return first_row_; }

    /// The position in the order of arrival of the row that supplies image row `y`, which may lie outside the
    /// image. It is -1 for a row of a constant border.
    std::int64_t arrival_index(std::int64_t y) const {
        const Border border = stage_->stencil().border;
        if (border == Border::constant && (y < 0 || y >= height_)) return -1;
        const std::int64_t index = device::extend(border, y, height_) - first_row_;
        return index < 0 ? index + height_ : index;
    }

    /// The first sample of the first plane of the row with that arrival index.
    std::byte* row(std::int64_t index) const {
        const std::int64_t slot =
            index < slots_ ? index : retained_rows_ + (index - retained_rows_) % (slots_ - retained_rows_);
        return origin_ + static_cast<std::size_t>(slot + 1) * row_size_;
    }

    /// The number of rows that have arrived.
    std::int64_t arrived() const { return arrived_; }

    /// Completes the row that has been written to `row(arrived())`: converts it to the stage's keys, and adds
    /// the border on the chosen sides.
    void accept(bool left, bool right);

private:
    /// Writes the border into the `radius_x` columns from `first` on.
    void extend_side(int channel, std::byte* plane, std::int64_t first) const;

    const Stage* stage_;
    std::size_t columns_;
    std::size_t samples_;  ///< Samples in a row, rounded up to granules.
    std::int64_t height_;
    std::int64_t first_row_;
    std::int64_t retained_rows_;  ///< The first rows to arrive, whose slots are never reused.
    std::int64_t slots_;          ///< The rows that fit. One more row, before them, holds a constant border.
    std::size_t margin_bytes_;
    std::size_t plane_size_;
    std::size_t row_size_;
    std::byte* origin_ = nullptr;
    std::int64_t arrived_ = 0;
};

}  // namespace pixweld::cpu
