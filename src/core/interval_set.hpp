// A set of rows or columns, stored as disjoint intervals.
//
// A set also describes a compacted axis: the image that is left when all other rows or columns are removed.
// A "position" counts along the original axis, and an "index" along the compacted one.
#pragma once

#include <span>
#include <vector>

#include "core/interval.hpp"

namespace pixweld {

class IntervalSet {
public:
    IntervalSet() = default;

    explicit IntervalSet(Interval interval) { add(interval); }

    /// Adds the positions of `interval`, which may be empty and may overlap the set.
    void add(Interval interval);

    /// The intervals in ascending order. None is empty, and no two touch.
    std::span<const Interval> parts() const {
        return several_parts_.empty() ? std::span(&hull_, hull_.size() > 0 ? 1 : 0)
                                      : std::span(several_parts_);
    }

    /// The smallest single interval that contains the set.
    Interval hull() const { return hull_; }

    /// The number of positions in the set.
    std::int64_t size() const;

    /// The number of positions in the set that lie below `position`. For a member, that is its index.
    std::int64_t count_before(std::int64_t position) const;

    /// The position of the member that has this `index`.
    std::int64_t position_at(std::int64_t index) const;

    /// The union of `change(part)` over all parts.
    template <class Change>
    IntervalSet mapped(const Change& change) const {
        IntervalSet changed;
        for (const Interval part : parts()) changed.add(change(part));
        return changed;
    }

    auto operator<=>(const IntervalSet&) const = default;

private:
    Interval hull_;
    /// Empty if the set is just its hull. That is the usual case, and a GPU launch should allocate nothing
    /// for it.
    std::vector<Interval> several_parts_;
};

}  // namespace pixweld
