// Runs a chain with stencils on the thread pool, tile by tile, with the sliding-window engine. The chain must
// not resample, and both its images must be interleaved.
#pragma once

#include <memory>

#include "cpu/executable.hpp"

namespace pixweld::cpu {

std::unique_ptr<CpuExecutable> prepare_stencils(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
