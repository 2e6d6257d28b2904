// Turns an error of the CUDA runtime into an exception.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>

namespace bench {

inline void check(cudaError_t result) {
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

}  // namespace bench
