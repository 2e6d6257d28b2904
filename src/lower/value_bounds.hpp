// Interval arithmetic over a graph: bounds on the samples of each channel, from bounds on those of the input.
//
// The bounds hold for straight colour in a graph without nodata. They need not be reached, as channels and
// neighbouring pixels are taken to be independent.
#pragma once

#include <vector>

#include "core/bounds.hpp"
#include "ir/primitives.hpp"

namespace pixweld {

class ValueBounds {
public:
    /// For an input whose samples lie from `low` to `high`, in code values.
    ValueBounds(int channels, double low, double high);

    /// Of any channel of the graph's result; infinite where nothing is known. From one call to the next, the
    /// graph may only grow.
    double largest_magnitude(const Graph& graph);

private:
    std::vector<std::vector<Bounds>> values_;  ///< For each ValueId so far, and each channel.
};

}  // namespace pixweld
