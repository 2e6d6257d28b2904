// The height of the strips of a kernel that marches.
#pragma once

#include <array>
#include <atomic>

#include "gpu/launch/launch.hpp"
#include "gpu/plan/launch_config.hpp"
#include "gpu/plan/tuning.hpp"

namespace pixweld::cuda {

/// It follows from how many warps the GPU holds, which only the compiled kernel can tell. So the first launch
/// of aligned images, and the first of others, have to guess.
class StripHeights {
public:
    /// `rows` is the sum over all strips.
    int choose(const Gpu& gpu, const LaunchConfig& config, std::int64_t rows, bool aligned) const {
        const int known = resident_.at(aligned ? 1 : 0);
        return values::strip_height(
            rows, config.tallest,
            known > 0 ? known : tuning::march::likely_warps * gpu.limits().multiprocessors);
    }

    void learn(const Gpu& gpu, const Launch& launch, bool aligned) const {
        std::atomic<int>& known = resident_.at(aligned ? 1 : 0);
        if (known == 0) known = launch.resident_warps(gpu);
    }

private:
    mutable std::array<std::atomic<int>, 2> resident_{};
};

}  // namespace pixweld::cuda
