// A reference implementation that follows the definitions of the primitives literally: one operation at a
// time, on whole images, sample by sample. It is slow, so keep images small.
#pragma once

#include "ir/plan.hpp"
#include "support/test_image.hpp"

namespace support {

/// Writes exactly the bytes that every backend must write. Only tones, matrices, selections and type
/// conversions are delegated to the CPU backend.
void run_literally(const pixweld::OpChain& chain, const TestImage& input, TestImage& output);

}  // namespace support
