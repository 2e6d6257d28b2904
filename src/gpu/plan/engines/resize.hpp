// The shared memory of the resize engine. It depends on the strips that a launch chooses for its images, so
// the launcher computes it with these functions. All sizes are in floats.
//
// A chunk is the source columns that a warp sums in one walk down the rows. In a cooperative block, all warps
// compute one strip together: see device::CooperativeResampler.
#pragma once

#include "gpu/plan/launch_config.hpp"

namespace pixweld {

/// One warp's part, with room for so many `chunks`.
int resize_warp_floats(const LaunchConfig& config, int chunks);

/// A whole block's, where each warp has its own strip.
int resize_block_floats(const OpChain& chain, const LaunchConfig& config, int chunks);

/// A whole block's, where so many `warps` cooperate.
int resize_cooperative_floats(const OpChain& chain, const LaunchConfig& config, int warps, bool long_sums);

}  // namespace pixweld
