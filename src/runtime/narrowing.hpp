// Handles nodata values that float32 cannot tell from their neighbours, such as the largest u32 or any f64.
//
// The host finds the nodata samples in the stored type before the chain runs, and puts them back afterwards.
// At such an end, the chain itself has float32 samples, with device::nodata_marker for nodata.
#pragma once

#include "ir/backend.hpp"

namespace pixweld {

/// Wraps `inner`, which runs the chain of a `plan` that `converts_on_host`. The plan must outlive the result.
std::unique_ptr<Executable> with_host_conversion(const Plan& plan, std::unique_ptr<Executable> inner);

}  // namespace pixweld
