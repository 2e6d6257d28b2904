// Runs a kernel that reshapes, or whose source or target is not interleaved, on the threads.
#pragma once

#include <memory>

#include "cpu/simd/routines.hpp"
#include "ir/backend.hpp"

namespace pixweld::cpu {

std::unique_ptr<Executable> prepare_legs(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
