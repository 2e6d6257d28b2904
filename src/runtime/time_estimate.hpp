// Rough estimates of how long a plan takes on the CPU and on a GPU, from which `auto` chooses a device.
//
// The GPU's time includes opening it, unless it is open already, and copying the pixels over PCIe both ways.
#pragma once

#include <span>

#include "core/views.hpp"
#include "ir/plan.hpp"

namespace pixweld {

struct Estimate {
    double cpu_seconds;
    double gpu_seconds;

    bool favours_gpu() const { return gpu_seconds < cpu_seconds; }
};

/// The times for so many input `pixels` in host memory, which is `pinned` or not. `typical` is the size of
/// one image, and must suit the plan. Without it, resamples are taken to keep the number of pixels.
Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned, Size typical = {});

/// The times for `tasks` in host memory. Either they share one plan, or they are branches of one input with a
/// plan each.
Estimate estimate_times(std::span<const Plan* const> plans, std::span<const Task> tasks, int threads);

}  // namespace pixweld
