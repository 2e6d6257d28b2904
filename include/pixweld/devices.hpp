// Choosing the device that runs a pipeline, and querying the CPU and the GPUs. The choice of device never
// changes a byte of the result. Any thread may call these functions.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pixweld/export.h"

namespace pixweld {

/// The CPU or a GPU. By default pixweld chooses the one that it estimates to be faster.
struct Device {
    enum class Kind { automatic, cpu, gpu };

    Kind kind = Kind::automatic;
    /// The GPU's number, from 0. With -1, pixweld takes the GPU that holds the pixels, else the calling
    /// thread's current GPU, else the first usable one.
    int index = -1;

    static Device cpu() { return {Kind::cpu}; }
    static Device gpu(int index = -1) { return {Kind::gpu, index}; }

    /// Parses "auto", "cpu", "gpu" or "gpu:N". Throws a UsageError for any other text.
    PIXWELD_API static Device parse(std::string_view text);
};

struct CpuInfo {
    std::string name;
    int threads = 0;              ///< The number of cores that this process may use.
    std::string instruction_set;  ///< The SIMD instruction set in use.
    /// All that both this CPU and this build support, best first.
    std::vector<std::string> instruction_sets;
};

struct GpuInfo {
    int index = 0;
    std::string name;
    int compute_capability = 0;  ///< 90 for 9.0.
    std::size_t memory = 0;      ///< In bytes.
};

/// Describes the CPU of this machine.
PIXWELD_API CpuInfo cpu_info();

/// Lists the usable GPUs. If there is none, throws a DeviceError that gives the reason.
PIXWELD_API std::vector<GpuInfo> usable_gpus();

/// Frees the GPU memory and the pinned memory that pixweld caches for later calls. Other threads may be
/// running pipelines meanwhile. The call synchronises every GPU that pixweld has used, so no thread may be
/// capturing a CUDA graph.
PIXWELD_API void release_gpu_memory();

}  // namespace pixweld
