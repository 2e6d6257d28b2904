// A stand-in for the parts of CUDA's runtime that the kernel library uses, so that a host compiler can build
// its tests. Device memory is the heap, and a launch runs synchronously on the emulator's grid.
#pragma once

#include <cstdlib>
#include <cstring>
#include <functional>

#include "emulator/grid.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
struct dim3 {
    unsigned x = 1, y = 1, z = 1;
};

inline const EmulatedThread* emulated;
inline dim3 blockDim, gridDim;

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __syncthreads() emulated->barrier()
#define __syncwarp() emulated->warp_barrier()
#define __shfl_up_sync(lanes, word, distance) emulated->shuffle(word, -(distance))
#define __shfl_down_sync(lanes, word, distance) emulated->shuffle(word, distance)
#define threadIdx (emulated->thread)
#define blockIdx (emulated->block)
#define pixweld_shared_memory (emulated->shared_memory)
#define PIXWELD_DEVICE inline

using cudaStream_t = struct EmulatedStream*;
enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
enum cudaLaunchAttributeID { cudaLaunchAttributeProgrammaticStreamSerialization };

/// Each enumerator's value is also the attribute's value. Together they describe a small sm_86 GPU.
enum cudaDeviceAttr {
    cudaDevAttrMultiProcessorCount = 1,
    cudaDevAttrComputeCapabilityMajor = 8,
    cudaDevAttrComputeCapabilityMinor = 6,
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 99 * 1024,
};

struct cudaFuncAttributes {
    std::size_t sharedSizeBytes;
    int ptxVersion;
};

struct cudaLaunchAttribute {
    cudaLaunchAttributeID id;
    struct {
        int programmaticStreamSerializationAllowed;
    } val;
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    std::size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute* attrs;
    unsigned numAttrs;
};

inline const char* cudaGetErrorString(cudaError_t /*error*/) { return "no error"; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaGetDevice(int* /*gpu*/) { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaSuccess; }
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, auto /*kernel*/) {
    return cudaSuccess;
}
inline cudaError_t cudaFuncSetAttribute(auto /*kernel*/, cudaFuncAttribute /*which*/, int /*value*/) {
    return cudaSuccess;
}

inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, auto /*kernel*/,
                                                                 int /*threads*/, std::size_t /*shared*/) {
    *blocks = 2;
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*gpu*/) {
    *value = attribute;
    return cudaSuccess;
}

inline cudaError_t cudaMalloc(void** memory, std::size_t size) {
    *memory = std::malloc(size);
    return cudaSuccess;
}

inline cudaError_t cudaFree(void* memory) {
    std::free(memory);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void* target, const void* source, std::size_t size, cudaMemcpyKind /*kind*/) {
    std::memcpy(target, source, size);
    return cudaSuccess;
}

inline int atomicAdd(int* counter, int more) { return (*counter += more) - more; }

inline void run_emulated(const cudaLaunchConfig_t& launch, const std::function<void()>& thread) {
    gridDim = launch.gridDim;
    blockDim = launch.blockDim;
    const EmulatedKernel kernel = {0, 1024, [](const void* call, const EmulatedThread* running) {
                                       emulated = running;
                                       (*static_cast<const std::function<void()>*>(call))();
                                   }};
    emulator::run_grid(kernel, &thread, gridDim.x, blockDim.x, launch.dynamicSmemBytes);
}

cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* launch, auto kernel, const auto&... arguments) {
    run_emulated(*launch, [&] { kernel(arguments...); });
    return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming)
