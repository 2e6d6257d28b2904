// Cutting a chain into the kernels that a GPU runs one after the other.
#pragma once

#include <string>
#include <vector>

#include "gpu/plan/launch_config.hpp"

namespace pixweld {

/// One launch. It reads what the part before has written, or the input if it is the first or restores.
struct FusedKernel {
    OpChain chain;
    LaunchConfig config;
};

/// Whether a resize takes the channels a few at a time, with a job for each group.
inline bool in_groups(const FusedKernel& part) {
    return part.config.engine == Engine::resize && part.config.exchange == 0;
}

inline int channels_at_once(const FusedKernel& part) {
    return in_groups(part) ? part.config.bands : max_channels;
}

/// What the planner may do. Tests take some of it away, to see that no plan changes a result.
struct PartitionOptions {
    bool fuse = true;
    bool march = true;
    bool separable = true;
    bool tile = true;
};

/// Cuts where a buffer costs less than the halo that would be recomputed without it, and where no engine can
/// go on.
std::vector<FusedKernel> partition(const OpChain& chain, const GpuLimits& limits = {},
                                   const PartitionOptions& options = {});

/// `part` in blocks that can take turns with those of other such parts, if it has a layout for that.
std::optional<FusedKernel> for_shared_launch(const FusedKernel& part, const GpuLimits& limits);

/// The plan in words, with the bytes that it moves for an image of `size`.
std::string describe_kernels(const Plan& plan, Size size, const GpuLimits& limits = {});

}  // namespace pixweld
