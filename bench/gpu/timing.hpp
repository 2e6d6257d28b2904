// The clock of the GPU rows, and the two floors that no kernel goes far below.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

namespace bench {

/// Enough that the second-level cache has forgotten a set by the time its turn comes again.
inline constexpr int buffer_sets = 8;

cudaStream_t stream();

/// The time of one of many calls back to back. `call` is given the buffer set to use.
double time_on_gpu(const std::function<void(int)>& call);

/// The same from fewer calls, the longer one takes.
double time_briefly(const std::function<void(int)>& call);

/// Of a plain kernel that reads and writes so many bytes in all.
double time_of_copy(std::size_t bytes);

/// Of so many multiply-adds, at the rate of a kernel that does nothing else.
double time_of_arithmetic(double operations);

}  // namespace bench
