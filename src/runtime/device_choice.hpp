// What `auto` weighs: the CPU's arithmetic against opening a GPU and carrying the pixels there and back.
#pragma once

#include "plan/plan.hpp"

namespace pixweld {

struct Estimate {
    double cpu_seconds;
    double gpu_seconds;

    bool favours_gpu() const { return gpu_seconds < cpu_seconds; }
};

/// For `pixels` that lie in host memory, which is `pinned` or not.
Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned);

}  // namespace pixweld
