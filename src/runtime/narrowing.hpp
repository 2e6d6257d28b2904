// Nodata in samples that float32 cannot tell from their neighbours, such as the largest u32 or any f64.
//
// It is found and put back on the host, in the stored type. The kernel between has float32 at such an end,
// with device::nodata_mark for nodata.
#pragma once

#include "ir/backend.hpp"

namespace pixweld {

/// For a `plan` that narrows, and that outlives the result. `inner` runs its kernel.
std::unique_ptr<Executable> narrowing(const Plan& plan, std::unique_ptr<Executable> inner);

}  // namespace pixweld
