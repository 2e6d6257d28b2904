// Runs a kernel that has area primitives on the threads.
#pragma once

#include <memory>

#include "cpu/simd/routines.hpp"
#include "ir/backend.hpp"

namespace pixweld::cpu {

std::unique_ptr<Executable> prepare_filter(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
