// Kernels that only move memory or only do arithmetic. Their times are the lower bounds of a GPU row.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace bench {

/// Queues a copy in which each thread moves 16 bytes.
void copy_on_gpu(const void* source, void* target, std::size_t bytes, cudaStream_t stream);

/// Queues a kernel of multiply-adds, and returns how many it does.
double multiply_on_gpu(cudaStream_t stream);

}  // namespace bench
