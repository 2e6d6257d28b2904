// The few rows of a stage's input that its window still needs.
//
// Rows arrive in order from a first one, and go on at the top after the image's last. That is how a border
// that wraps gets the far end before the near one, with no row made twice. Whoever goes all the way round
// needs the rows that came first once more, so those are kept.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/numbers.hpp"
#include "cpu/stencil/stage.hpp"

namespace pixweld::cpu {

/// Bytes from a plane of at least `size` to the next. An odd number of cache lines spreads the planes over
/// all of a cache's sets.
inline std::size_t plane_size_for(std::size_t size) { return (divide_up(size, granule) | 1) * granule; }

class Ring {
public:
    /// The stage makes rows from `first_result` on, of `columns` each, in an image of `height`.
    Ring(const Stage& stage, std::size_t columns, std::int64_t height, std::int64_t first_result,
         bool may_go_round);

    std::size_t size_in_bytes() const { return row_size_ * static_cast<std::size_t>(slots_ + 1); }

    /// Starts to use `memory`, which is aligned to a granule.
    void settle(std::byte* memory);

    std::size_t plane_size() const { return plane_size_; }
    std::int64_t first_row() const { return first_row_; }

    /// How many rows must have arrived before the one that stands at `y`, which may be beyond the image.
    /// It is -1 for a row of a constant border.
    std::int64_t turn_of(std::int64_t y) const {
        const Border border = stage_->stencil().border;
        if (border == Border::constant && (y < 0 || y >= height_)) return -1;
        const std::int64_t turn = device::extend(border, y, height_) - first_row_;
        return turn < 0 ? turn + height_ : turn;
    }

    /// The first sample of the first plane.
    std::byte* row(std::int64_t turn) const {
        const std::int64_t slot = turn < slots_ ? turn : kept_ + (turn - kept_) % (slots_ - kept_);
        return origin_ + static_cast<std::size_t>(slot + 1) * row_size_;
    }

    std::int64_t arrived() const { return arrived_; }

    /// Takes in the row that has been written to `row(arrived())`, and extends it on the sides named.
    void accept(bool left, bool right);

private:
    void extend_side(int channel, std::byte* plane, std::int64_t first) const;

    const Stage* stage_;
    std::size_t columns_;
    std::size_t samples_;  ///< Rounded up to granules.
    std::int64_t height_;
    std::int64_t first_row_;
    std::int64_t kept_;
    std::int64_t slots_;
    std::size_t margin_;
    std::size_t plane_size_;
    std::size_t row_size_;
    std::byte* origin_ = nullptr;
    std::int64_t arrived_ = 0;
};

}  // namespace pixweld::cpu
