// What the resize engine shares with the frame engine. Both read and write frames in any format, a run of
// pixels for each lane, and take them through segments of a FrameSplit.
#pragma once

#include <string>
#include <vector>

#include "gpu/plan/grids.hpp"

namespace pixweld {

/// Whether float32 can carry the chain's samples, a warp can find all that its stencils read, and the planes
/// and constants are few enough.
bool fits_frame_engines(const OpChain& chain);

/// Whether a run of so many `pixels` is a whole number of the pixel groups of both formats.
bool allows_runs_of(const OpChain& chain, int pixels);

RunSizes run_sizes(const OpChain& chain, int pixels);

/// LaunchConfig::exchange_words for runs of so many `pixels`.
int exchange_words_for(const OpChain& chain, int pixels);

/// The source's format with the split's chroma interpolation, for a kernel that takes `taken` channels at a
/// time.
std::string source_type_name(const OpChain& chain, const FrameSplit& split, int taken = max_channels);

/// The type of the `front` or the `back` of a FrameSplit.
std::string segment_type_name(const OpChain& segment);

/// The constants of the front and then of the back.
std::vector<float> split_constants(const FrameSplit& split);

}  // namespace pixweld
