// The numbers that a kernel gets at run time, such as gains and weights. They stay out of its type name, so
// that changing them compiles nothing. Their order and padding must match what the kernel library reads.
#pragma once

#include <vector>

#include "gpu/plan/stages.hpp"

namespace pixweld {

/// Appends zeros up to a multiple of 16 bytes.
void pad_constants(std::vector<float>& constants);

/// The padded constants of a chain of stencils and pointwise operations.
std::vector<float> stage_constants(const OpChain& chain, const StageOptions& options);

}  // namespace pixweld
