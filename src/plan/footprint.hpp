// Which pixels of the input a part of the result depends on.
#pragma once

#include <array>
#include <compare>
#include <cstdint>

namespace pixweld {

struct Interval {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - begin; }

    auto operator<=>(const Interval&) const = default;
};

/// The rows that a band needs. Stacked in this order they make an image whose result holds the band: where
/// they leave out the middle of the input, the seam is too far away to reach it.
struct BandInput {
    std::array<Interval, 2> parts;  ///< The second is empty unless a border wraps around to the far end.
    std::int64_t first_row;         ///< Where the band starts in the stack.

    std::int64_t height() const { return parts[0].size() + parts[1].size(); }
};

struct Footprint {
    std::int64_t columns = 0;  ///< To either side.
    std::int64_t rows = 0;
    bool wraps_rows = false;

    /// For the rows `band` of an image that has `height`.
    BandInput input_for(Interval band, std::int64_t height) const;
};

}  // namespace pixweld
