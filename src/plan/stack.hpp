// Some of the positions along an axis of an image, closed up in their order.
#pragma once

#include <vector>

#include "plan/footprint.hpp"

namespace pixweld {

class Stack {
public:
    Stack() = default;

    /// Of all that any of `intervals` holds.
    explicit Stack(std::vector<Interval> intervals);

    /// Rising, and neither empty nor touching.
    const std::vector<Interval>& parts() const { return parts_; }

    std::int64_t size() const;

    /// The positions here that are lower. For one that is here, that is its place.
    std::int64_t count_before(std::int64_t position) const;

    std::int64_t position_at(std::int64_t place) const;

    /// Of what `change` makes of each part.
    template <class Change>
    Stack mapped(const Change& change) const {
        std::vector<Interval> changed;
        changed.reserve(parts_.size());
        for (const Interval part : parts_) changed.push_back(change(part));
        return Stack(std::move(changed));
    }

    auto operator<=>(const Stack&) const = default;

private:
    std::vector<Interval> parts_;
};

}  // namespace pixweld
