// How a kernel is laid over a GPU's threads. None of it changes a result. The stream engine's is chosen here,
// and the other engines have theirs from the planner, which weighs it against a cut.
#pragma once

#include "gpu/plan/partition.hpp"

namespace pixweld::cuda {

struct Schedule {
    bool interpreted;    ///< Too long or too wide to unroll into registers.
    int pixels_per_run;  ///< In the march engine, those of a whole strip.
    int runs_per_thread;
    int threads;
    unsigned shared_bytes;

    int runs_per_tile() const { return interpreted ? 1 : runs_per_thread * threads; }
};

Schedule choose_schedule(const FusedKernel& part);

}  // namespace pixweld::cuda
