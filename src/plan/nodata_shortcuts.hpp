// Each step takes nodata as the mark and leaves it so. These rewrites drop the round trips that come of that.
#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace pixweld {

/// Leaves nodata as NaN from one filter to the next and to the output, and makes it that at once at the
/// input.
void skip_marks(std::vector<Operation>& operations);

/// Where a mean of valid samples is stored at once, both can take far fewer tests.
void join_mean_and_store(std::vector<Operation>& operations, const Format& output);

/// Has the rank filters at the start work on the stored integers and spread their nodata themselves, where
/// they would otherwise rank floats. Only a GPU has such filters: see Area::spreads.
Kernel with_ranks_on_codes(Kernel kernel);

}  // namespace pixweld
