// How a kernel is laid over a GPU's threads. All tuning is here, and none of it changes a result.
#pragma once

#include "plan/plan.hpp"

namespace pixweld::cuda {

struct Schedule {
    bool interpreted;  ///< Too long or too wide to unroll into registers.
    int pixels_per_run;
    int runs_per_thread;
    int threads;
    unsigned shared_bytes;

    int runs_per_tile() const { return interpreted ? 1 : runs_per_thread * threads; }
};

Schedule choose_schedule(const Kernel& kernel);

}  // namespace pixweld::cuda
