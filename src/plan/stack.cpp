#include "plan/stack.hpp"

#include <algorithm>
#include <stdexcept>

namespace pixweld {

Stack::Stack(std::vector<Interval> intervals) {
    std::ranges::sort(intervals);
    for (const Interval interval : intervals) {
        if (interval.size() <= 0) continue;
        if (parts_.empty() || parts_.back().end < interval.begin) parts_.push_back(interval);
        parts_.back().end = std::max(parts_.back().end, interval.end);
    }
}

std::int64_t Stack::size() const { return parts_.empty() ? 0 : count_before(parts_.back().end); }

std::int64_t Stack::count_before(std::int64_t position) const {
    std::int64_t count = 0;
    for (const Interval part : parts_) count += std::clamp(position, part.begin, part.end) - part.begin;
    return count;
}

std::int64_t Stack::position_at(std::int64_t place) const {
    for (const Interval part : parts_) {
        if (place < part.size()) return part.begin + place;
        place -= part.size();
    }
    throw std::logic_error("a place beyond a stack");
}

}  // namespace pixweld
