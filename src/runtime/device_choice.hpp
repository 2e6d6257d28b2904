// The device for a call on images in memory. It applies runtime/device_policy.hpp, after what only such calls
// have: pixels that are on a GPU already, and a CUDA stream of the caller's.
#pragma once

#include <exception>
#include <span>

#include "runtime/device_policy.hpp"

namespace pixweld {

struct DeviceChoice : OpenDevice {
    bool falls_back = false;  ///< Whether the CPU must take over if the GPU fails.

    /// Must be called after the GPU has failed and before the CPU takes over. It waits for the caller's
    /// stream, which may still be producing the input.
    void give_up_gpu(const std::exception& error, const RunOptions& options) const;
};

/// Either `tasks` share one plan, or they are branches of one input with a plan each. Throws a UsageError if
/// the options name a device that cannot reach the tasks' memory.
DeviceChoice choose_device(std::span<const Plan* const> plans, std::span<const Task> tasks,
                           const RunOptions& options);

/// The same choice as a backend, whose executables fall back to the CPU by themselves.
Backend& choose_backend(std::span<const Plan* const> plans, std::span<const Task> tasks,
                        const RunOptions& options);

}  // namespace pixweld
