// Where a pipeline runs. The choice never changes a byte of the result.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pixweld/export.h"

namespace pixweld {

struct Device {
    enum class Kind { automatic, cpu, gpu };

    Kind kind = Kind::automatic;
    int index = -1;  ///< Which GPU; -1 for the one that holds the pixels, else the thread's, else the first.

    static Device cpu() { return {Kind::cpu}; }
    static Device gpu(int index = -1) { return {Kind::gpu, index}; }

    /// "auto", "cpu", "gpu" or "gpu:N".
    PIXWELD_API static Device parse(std::string_view text);
};

struct CpuInfo {
    std::string name;
    int threads = 0;                            ///< The cores that this process may use.
    std::string instruction_set;                ///< The one in use.
    std::vector<std::string> instruction_sets;  ///< All that this CPU and this build have, best first.
};

struct GpuInfo {
    int index = 0;
    std::string name;
    int compute_capability = 0;  ///< 90 for 9.0.
    std::size_t memory = 0;      ///< In bytes.
};

PIXWELD_API CpuInfo cpu_info();

/// The usable GPUs. Where there is none, throws a DeviceError that says why.
PIXWELD_API std::vector<GpuInfo> usable_gpus();

/// Gives back the GPU memory and the pinned memory that pixweld keeps for later calls. Other threads may be
/// running pipelines. It waits for the GPUs that pixweld has used, so none may be capturing a CUDA graph.
PIXWELD_API void release_gpu_memory();

}  // namespace pixweld
