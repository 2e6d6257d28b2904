#include "floors.hpp"

namespace bench {
namespace {

constexpr unsigned threads = 256;

__global__ void copy_vectors(const uint4* source, uint4* target, std::size_t count) {
    const std::size_t index = std::size_t{blockIdx.x} * threads + threadIdx.x;
    if (index < count) target[index] = source[index];
}

constexpr int chains = 16, chain_length = 1024, multiplying_blocks = 8192;

__device__ float unreached;

__global__ void multiply(float factor, float term) {
    float values[chains];
    for (int n = 0; n < chains; ++n) values[n] = static_cast<float>(threadIdx.x + n);
#pragma unroll 32
    for (int step = 0; step < chain_length; ++step) {
        for (float& value : values) value = fmaf(value, factor, term);
    }
    float sum = 0;
    for (const float value : values) sum += value;
    if (sum < 0) unreached = sum;
}

}  // namespace

double multiply_on_gpu(cudaStream_t stream) {
    multiply<<<multiplying_blocks, threads, 0, stream>>>(0.999F, 0.3F);
    return double{multiplying_blocks} * threads * chains * chain_length;
}

void copy_on_gpu(const void* source, void* target, std::size_t bytes, cudaStream_t stream) {
    const std::size_t count = bytes / sizeof(uint4);
    copy_vectors<<<(count + threads - 1) / threads, threads, 0, stream>>>(static_cast<const uint4*>(source),
                                                                          static_cast<uint4*>(target), count);
}

}  // namespace bench
