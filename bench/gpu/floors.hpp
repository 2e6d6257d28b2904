// Kernels that do only one of the two things that bound a row.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace bench {

/// Copies 16 bytes a thread.
void copy_on_gpu(const void* source, void* target, std::size_t bytes, cudaStream_t stream);

/// Gives the number of multiply-adds that it has queued.
double multiply_on_gpu(cudaStream_t stream);

}  // namespace bench
