#include "cuda/backend.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <mutex>

#include "core/trace.hpp"
#include "cuda/compiler.hpp"
#include "cuda/executable.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {
namespace {

constexpr int max_gpus = 64;
constexpr int oldest_architecture = 75;

class GpuBackend final : public Backend {
public:
    explicit GpuBackend(const GpuInfo& info) : gpu(info) {}

    std::string name() const override {
        return fmt::format("gpu:{} ({})", gpu.info().index, gpu.info().name);
    }

    std::unique_ptr<Executable> prepare(const Kernel& kernel) override {
        return std::make_unique<GpuExecutable>(gpu, kernel, partition(kernel, gpu.machine()));
    }

    Gpu gpu;
};

std::array<std::atomic<GpuBackend*>, max_gpus> open_backends;

int gpu_count() {
    if (is_forked()) {
        throw DeviceError(
            "no usable GPU: this process was forked from one that uses CUDA; start it afresh instead, as "
            "Python's \"spawn\" does");
    }
    int count = 0;
    driver().device_count(&count);
    if (count == 0) throw DeviceError("no usable GPU: the NVIDIA driver finds none");
    return std::min(count, max_gpus);
}

GpuInfo describe_gpu(int index) {
    CUdevice device = 0;
    std::array<char, 256> name{};
    int major = 0;
    int minor = 0;
    std::size_t memory = 0;
    driver().device(&device, index);
    driver().device_name(name.data(), name.size() - 1, device);
    driver().device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    driver().device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    driver().device_memory(&memory, device);
    return {index, name.data(), major * 10 + minor, memory};
}

[[noreturn]] void refuse_as_too_old(const GpuInfo& info) {
    throw DeviceError(
        fmt::format("no usable GPU: the {} has compute capability {:.1f}, and pixweld needs {:.1f}",
                    info.name, info.compute_capability / 10.0, oldest_architecture / 10.0));
}

GpuBackend& open(int index) {
    if (is_open(index)) return *open_backends[index];
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (is_open(index)) return *open_backends[index];

    const TraceRange range("open GPU");
    if (const int count = gpu_count(); index < 0 || index >= count) {
        throw DeviceError(
            fmt::format("there is no GPU {}: this machine has {}, numbered from 0", index, count));
    }
    const GpuInfo info = describe_gpu(index);
    if (info.compute_capability < oldest_architecture) refuse_as_too_old(info);
    open_backends[index] = new GpuBackend(info);
    return *open_backends[index];
}

}  // namespace

Backend& backend(int index) { return open(index); }

void run_branches(std::span<const Executable* const> branches, std::span<const Task> tasks,
                  const RunOptions& options) {
    std::vector<const GpuExecutable*> executables;
    executables.reserve(branches.size());
    for (const Executable* branch : branches)
        executables.push_back(static_cast<const GpuExecutable*>(branch));
    GpuExecutable::run_branches(executables, tasks, options);
}

Gpu& open_gpu(int index) { return open(index).gpu; }

Machine machine(int index) { return open_gpu(index).machine(); }

bool is_open(int index) {
    return index >= 0 && index < max_gpus && open_backends[index] != nullptr && !is_forked();
}

std::vector<GpuInfo> usable_gpus() {
    std::vector<GpuInfo> gpus;
    for (int index = 0, count = gpu_count(); index < count; ++index) {
        GpuInfo info = describe_gpu(index);
        if (info.compute_capability >= oldest_architecture) gpus.push_back(std::move(info));
    }
    if (gpus.empty()) refuse_as_too_old(describe_gpu(0));
    require_compiler();
    return gpus;
}

int gpu_holding(const void* address) {
    int index = 0;
    const CUresult result = driver().pointer_attribute.unchecked(&index, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                                 device_pointer(address));
    if (result == CUDA_ERROR_INVALID_VALUE) {
        throw UsageError("a view says that it is in device memory, but no GPU knows its address");
    }
    check(result, driver().pointer_attribute.name);
    return index;
}

void wait_for(int index, void* stream) {
    const ContextScope scope(open_gpu(index).context());
    driver().wait_for_stream(static_cast<CUstream>(stream));
}

std::shared_ptr<void> allocate(Memory memory, int index, std::size_t size) {
    return open_gpu(index).pool(memory).take(size);
}

}  // namespace pixweld::cuda
