// Interval arithmetic over a graph: bounds on the samples of each channel, from bounds on those of the input.
// steps/levels.hpp uses it to refuse a level that no sample can reach.
//
// The bounds hold for straight alpha in a graph without nodata. They are conservative, because channels and
// neighbouring pixels are taken to be independent.
#pragma once

#include <vector>

#include "core/bounds.hpp"
#include "ir/primitives.hpp"

namespace pixweld {

class ValueBounds {
public:
    /// The input's samples lie from `low` to `high`, in code values.
    ValueBounds(int channels, double low, double high);

    /// The largest magnitude in any channel of the graph's result, or infinity if it is unknown. Results are
    /// cached, so between two calls the graph may only grow.
    double largest_magnitude(const Graph& graph);

private:
    std::vector<std::vector<Bounds>> values_;  ///< The bounds of each channel of each ValueId so far.
};

}  // namespace pixweld
