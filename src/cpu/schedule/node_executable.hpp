// Runs a chain as a sequence of nodes on the thread pool. This path takes every chain that resamples, or
// whose source or target is planar or packed.
#pragma once

#include <memory>

#include "cpu/executable.hpp"

namespace pixweld::cpu {

/// A larger buffer between two nodes is avoided by computing the result in parts, if those overlap little.
inline constexpr std::size_t max_intermediate_bytes = 32 << 20;

std::unique_ptr<CpuExecutable> prepare_nodes(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
