// The estimates that the cost models of several engines share. For the unit of cost, see gpu/plan/tuning.hpp.
#pragma once

#include <cstddef>
#include <optional>

#include "gpu/plan/launch_config.hpp"

namespace pixweld {

/// Instructions for each pixel in the operations from `begin` to `end`.
double pointwise_cost(const OpChain& chain, std::size_t begin, std::size_t end);

/// The cost of reading one pixel from global memory and writing its result, comparable to LaunchConfig::cost.
double memory_cost(const OpChain& chain);

/// Floats of shared memory that the chain's lookup table takes.
int table_floats(const OpChain& chain);

/// The factor by which blocks run slower because their shared memory lets few of them share a multiprocessor.
/// Unset if not even one fits.
std::optional<double> occupancy_slowdown(int shared_floats, int threads, const GpuLimits& limits);

}  // namespace pixweld
