// Each step takes nodata as the mark and leaves it so. These rewrites drop the round trips that come of that.
#pragma once

#include <limits>
#include <vector>

#include "plan/plan.hpp"

namespace pixweld {

/// Leaves nodata as NaN from one filter to the next and to the output, and makes it that at once at the
/// input.
void skip_marks(std::vector<Operation>& operations);

/// Where a mean of valid samples is stored at once, both can take far fewer tests.
void join_mean_and_store(std::vector<Operation>& operations, const Format& output);

/// Has the rank filters at the start work on the stored integers and spread their nodata themselves, where
/// they would otherwise rank floats: see Area::spreads. It stops at a minimum or a maximum whose radius is
/// over `widest_extreme`.
Kernel with_ranks_on_codes(Kernel kernel, int widest_extreme = std::numeric_limits<int>::max());

}  // namespace pixweld
