// A set of rows or columns, stored as disjoint intervals.
//
// A set also describes a compacted axis: the image that is left when all other rows or columns are removed.
// A "position" counts along the original axis, and an "index" along the compacted one.
#pragma once

#include <vector>

#include "core/interval.hpp"

namespace pixweld {

class IntervalSet {
public:
    IntervalSet() = default;

    /// The union of `intervals`, which may overlap and may come in any order.
    explicit IntervalSet(std::vector<Interval> intervals);

    /// The intervals in ascending order. None is empty, and no two touch.
    const std::vector<Interval>& parts() const { return parts_; }

    /// The smallest single interval that contains the set.
    Interval hull() const {
        return parts_.empty() ? Interval{} : Interval{parts_.front().begin, parts_.back().end};
    }

    /// The number of positions in the set.
    std::int64_t size() const;

    /// The number of positions in the set that lie below `position`. For a member, that is its index.
    std::int64_t count_before(std::int64_t position) const;

    /// The position of the member that has this `index`.
    std::int64_t position_at(std::int64_t index) const;

    /// The union of `change(part)` over all parts.
    template <class Change>
    IntervalSet mapped(const Change& change) const {
        std::vector<Interval> changed;
        changed.reserve(parts_.size());
        for (const Interval part : parts_) changed.push_back(change(part));
        return IntervalSet(std::move(changed));
    }

    auto operator<=>(const IntervalSet&) const = default;

private:
    std::vector<Interval> parts_;
};

}  // namespace pixweld
