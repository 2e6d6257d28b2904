// The cost model of a warp that slides its windows down a strip, with all stages in registers. The frame and
// resize engines run their stencils in the same way as the sliding-window engine, and so share it.
#pragma once

#include "gpu/plan/launch_config.hpp"
#include "pixweld/device/values/sliding_window.hpp"

namespace pixweld {

/// Whether every stencil of `chain` is of a kind and a radius that a sliding window supports.
bool can_slide(const OpChain& chain);

/// An estimate of what one lane needs for each row of its strip.
struct LaneLoad {
    double instructions;
    int registers;

    bool fits(int most_registers = values::max_sliding_window_registers) const;
};

/// The load of a lane whose run has so many `pixels`.
LaneLoad lane_load(const OpChain& chain, int pixels);

/// LaunchConfig::cost for lanes that take so many `instructions` for each row. It allows for the halo.
double strip_cost(const OpChain& chain, const LaunchConfig& config, double instructions);

/// The pixels of the widened image that a strip stores in each row. The warp's outer lanes only load the
/// halo.
int strip_width(const OpChain& chain, const LaunchConfig& config);

}  // namespace pixweld
