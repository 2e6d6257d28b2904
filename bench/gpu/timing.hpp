// Timing for the GPU rows, and the two lower bounds on a kernel's time: memory and arithmetic. Times are in
// microseconds.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

namespace bench {

/// Calls rotate through this many sets of buffers, so that each has left the L2 cache before it is used
/// again.
inline constexpr int buffer_sets = 8;

cudaStream_t stream();

/// The time for each call when many run back to back. `call` receives the index of the buffer set to use.
double time_on_gpu(const std::function<void(int)>& call);

/// Like `time_on_gpu`, but quicker: the longer a call takes, the fewer are made.
double time_briefly(const std::function<void(int)>& call);

/// The time of a plain copy kernel that reads and writes `bytes` in total.
double time_of_copy(std::size_t bytes);

/// The time of so many multiply-adds, at the rate of a kernel that does nothing else.
double time_of_arithmetic(double operations);

}  // namespace bench
