// Each step takes nodata as the mark and leaves it so. These rewrites drop the work that comes of that where
// it can change no result.
#pragma once

#include <vector>

#include "ir/plan.hpp"

namespace pixweld {

/// For a whole chain between images of these types.
void shorten_nodata(std::vector<Operation>& operations, SampleType source, SampleType target);

/// Splits each minimum or maximum of a square that has holes and a radius over `widest` into two lines. The
/// holes then lose every comparison, and the originals put them back.
OpChain with_separable_extremes(OpChain chain, int widest);

}  // namespace pixweld
