#include "copy.hpp"

namespace bench {
namespace {

constexpr unsigned threads = 256;

__global__ void copy_vectors(const uint4* source, uint4* target, std::size_t count) {
    const std::size_t index = std::size_t{blockIdx.x} * threads + threadIdx.x;
    if (index < count) target[index] = source[index];
}

}  // namespace

void copy_on_gpu(const void* source, void* target, std::size_t bytes, cudaStream_t stream) {
    const std::size_t count = bytes / sizeof(uint4);
    copy_vectors<<<(count + threads - 1) / threads, threads, 0, stream>>>(static_cast<const uint4*>(source),
                                                                          static_cast<uint4*>(target), count);
}

}  // namespace bench
