#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace bench {

/// The floor: a plain kernel that copies 16 bytes a thread.
void copy_on_gpu(const void* source, void* target, std::size_t bytes, cudaStream_t stream);

}  // namespace bench
