// Chooses the height of the strips of the sliding-window and frame engines, so that they fill the GPU evenly.
// Safe to use from many threads at once.
#pragma once

#include <array>
#include <atomic>

#include "gpu/launch/launch.hpp"
#include "gpu/plan/launch_config.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/values/sliding_window.hpp"

namespace pixweld::cuda {

/// The best height depends on how many warps the GPU holds, which is known only once the kernel is compiled.
/// So the first launch of aligned images, and the first of unaligned ones, use a guess.
class StripHeights {
public:
    /// `rows` is the total height of all strips in the launch.
    int choose(const Gpu& gpu, const LaunchConfig& config, std::int64_t rows, bool aligned) const {
        const int known = resident_.at(aligned ? 1 : 0);
        return values::strip_height(
            rows, config.max_rows,
            known > 0 ? known : tuning::sliding_window::likely_warps * gpu.limits().multiprocessors);
    }

    /// Records the occupancy of `launch`, which must have its function.
    void record_occupancy(const Gpu& gpu, const Launch& launch, bool aligned) const {
        std::atomic<int>& known = resident_.at(aligned ? 1 : 0);
        if (known == 0) known = launch.resident_warps(gpu);
    }

private:
    /// Launch::resident_warps of the unaligned and the aligned variant, or 0 if that is not known yet.
    mutable std::array<std::atomic<int>, 2> resident_{};
};

}  // namespace pixweld::cuda
