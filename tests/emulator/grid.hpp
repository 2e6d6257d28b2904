// Runs a launch on the calling thread: one fiber for each CUDA thread, blocks and threads in shuffled order.
#pragma once

#include "thread.hpp"

namespace emulator {

/// One launch at a time.
void run_grid(const EmulatedKernel& kernel, const void* arguments, unsigned blocks, unsigned threads,
              unsigned shared_bytes);

}  // namespace emulator
