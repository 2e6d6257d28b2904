// A kernel done as its primitives are defined: one at a time, on whole images, sample by sample.
#pragma once

#include "ir/plan.hpp"
#include "support/canvas.hpp"

namespace support {

/// Writes the very bytes that a backend must. Only tones, matrices and conversions are left to the CPU
/// backend.
void run_literally(const pixweld::OpChain& chain, const Canvas& input, Canvas& output);

}  // namespace support
