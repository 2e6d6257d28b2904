#include "core/interval_set.hpp"

#include <algorithm>
#include <stdexcept>

namespace pixweld {

void IntervalSet::add(Interval interval) {
    if (interval.size() <= 0) return;
    if (hull_.size() == 0) hull_ = interval;
    const bool stays_one =
        several_parts_.empty() && interval.begin <= hull_.end && hull_.begin <= interval.end;
    if (!stays_one) {
        std::vector<Interval> all(parts().begin(), parts().end());
        all.insert(std::ranges::upper_bound(all, interval), interval);
        several_parts_.clear();
        for (const Interval part : all) {
            if (several_parts_.empty() || several_parts_.back().end < part.begin)
                several_parts_.push_back(part);
            several_parts_.back().end = std::max(several_parts_.back().end, part.end);
        }
        if (several_parts_.size() == 1) several_parts_.clear();
    }
    hull_ = {std::min(hull_.begin, interval.begin), std::max(hull_.end, interval.end)};
}

std::int64_t IntervalSet::size() const { return count_before(hull_.end); }

std::int64_t IntervalSet::count_before(std::int64_t position) const {
    std::int64_t count = 0;
    for (const Interval part : parts()) count += std::clamp(position, part.begin, part.end) - part.begin;
    return count;
}

std::int64_t IntervalSet::position_at(std::int64_t index) const {
    for (const Interval part : parts()) {
        if (index < part.size()) return part.begin + index;
        index -= part.size();
    }
    throw std::logic_error("an index beyond an IntervalSet");
}

}  // namespace pixweld
