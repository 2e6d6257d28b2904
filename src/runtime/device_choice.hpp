// Where a call runs. `auto` weighs the CPU's arithmetic against opening a GPU and carrying the pixels there
// and back.
#pragma once

#include <exception>
#include <span>

#include "ir/backend.hpp"

namespace pixweld {

struct Estimate {
    double cpu_seconds;
    double gpu_seconds;

    bool favours_gpu() const { return gpu_seconds < cpu_seconds; }
};

/// For so many `pixels` of input that lie in host memory, which is `pinned` or not. Without the `typical`
/// size of an image, which must suit the plan, reshapes are taken to keep the number of pixels.
Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned, Size typical = {});

struct DeviceChoice {
    Backend& backend;
    int gpu = -1;             ///< -1 for the CPU.
    bool falls_back = false;  ///< Whether the CPU is to take over if the GPU fails.

    /// Call when the GPU has failed and before the CPU takes over.
    void give_up_gpu(const std::exception& error, const RunOptions& options) const;
};

/// For a batch with one plan, or for the branches of one input with a plan each. Throws a UsageError if the
/// options do not suit the memory.
DeviceChoice choose_device(std::span<const Plan* const> plans, std::span<const Task> tasks,
                           const RunOptions& options);

/// The same choice, as a backend whose executables fall back by themselves.
Backend& choose_backend(std::span<const Plan* const> plans, std::span<const Task> tasks,
                        const RunOptions& options);

}  // namespace pixweld
