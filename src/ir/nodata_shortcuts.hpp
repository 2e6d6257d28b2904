// Rewrites that make chains with nodata faster without changing a result.
//
// Each step is lowered by itself: it tests its input for the nodata marker and restores the marker in its
// output. Across a whole chain, many of those tests are redundant.
#pragma once

#include <vector>

#include "ir/op_chain.hpp"

namespace pixweld {

/// Removes the redundant tests from all `operations` of a chain between images of these types.
void drop_redundant_nodata_tests(std::vector<Operation>& operations, SampleType source, SampleType target);

/// Splits each square minimum or maximum that skips nodata and has a radius over `widest` into a vertical and
/// a horizontal one. Nodata first becomes a value that loses every comparison, and is restored from the
/// original afterwards.
OpChain with_separable_extremes(OpChain chain, int widest);

}  // namespace pixweld
