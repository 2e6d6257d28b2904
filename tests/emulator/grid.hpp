// Runs a kernel launch on the calling thread, with one fiber for each CUDA thread. Blocks and threads run in
// shuffled order, so that a missing barrier gives wrong results.
#pragma once

#include "thread.hpp"

namespace emulator {

/// Returns when the whole grid has finished. Only one launch may run at a time in the process.
void run_grid(const EmulatedKernel& kernel, const void* arguments, unsigned blocks, unsigned threads,
              unsigned shared_bytes);

}  // namespace emulator
