// A half-open range of rows or columns.
#pragma once

#include <compare>
#include <cstdint>

namespace pixweld {

/// The positions from `begin` up to, but not including, `end`.
struct Interval {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - begin; }

    auto operator<=>(const Interval&) const = default;
};

}  // namespace pixweld
