// Bounds inference: which pixels of the input a part of the result needs.
//
// This is the only place that answers that question. Bands of files, regions of interest, the CPU's tiles and
// the GPU's buffers all ask here.
#pragma once

#include <vector>

#include "core/interval_set.hpp"
#include "ir/op_chain.hpp"

namespace pixweld {

/// The pixels that lie in one of `columns` and in one of `rows`. An axis has several intervals only where a
/// border wraps around to the far edge.
struct Region {
    Region(IntervalSet column_set, IntervalSet row_set)
        : columns(std::move(column_set)), rows(std::move(row_set)) {}
    Region(Interval column_range, Interval row_range) : columns(column_range), rows(row_range) {}

    IntervalSet columns;
    IntervalSet rows;
};

/// The region of an input of size `input` that `chain` reads for the region `result` of its result.
Region required_region(const OpChain& chain, Size input, Region result);
Region required_region(const Operation& operation, Size input, Region result);

/// The required region of every image in the chain: element n is the region of the input of operation n, and
/// the last element is `result`.
std::vector<Region> required_regions(const OpChain& chain, Size input, Region result);

/// The one interval of input rows that the rows `band` of the result need, starting where the input's format
/// can be cut. After a transposition, or where a border wraps around, that is all rows.
Interval required_rows(const OpChain& chain, Interval band, Size input);

}  // namespace pixweld
