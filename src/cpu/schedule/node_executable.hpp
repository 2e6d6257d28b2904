// Runs a chain as a sequence of nodes on the thread pool. This path takes every chain that resamples, or
// whose source or target is planar or packed.
#pragma once

#include <memory>

#include "cpu/executable.hpp"

namespace pixweld::cpu {

std::unique_ptr<CpuExecutable> prepare_nodes(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
