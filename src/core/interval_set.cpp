#include "core/interval_set.hpp"

#include <algorithm>
#include <stdexcept>

namespace pixweld {

IntervalSet::IntervalSet(std::vector<Interval> intervals) {
    std::ranges::sort(intervals);
    for (const Interval interval : intervals) {
        if (interval.size() <= 0) continue;
        if (parts_.empty() || parts_.back().end < interval.begin) parts_.push_back(interval);
        parts_.back().end = std::max(parts_.back().end, interval.end);
    }
}

std::int64_t IntervalSet::size() const { return parts_.empty() ? 0 : count_before(parts_.back().end); }

std::int64_t IntervalSet::count_before(std::int64_t position) const {
    std::int64_t count = 0;
    for (const Interval part : parts_) count += std::clamp(position, part.begin, part.end) - part.begin;
    return count;
}

std::int64_t IntervalSet::position_at(std::int64_t index) const {
    for (const Interval part : parts_) {
        if (index < part.size()) return part.begin + index;
        index -= part.size();
    }
    throw std::logic_error("an index beyond an IntervalSet");
}

}  // namespace pixweld
