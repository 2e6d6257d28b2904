#include "gpu/driver/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>

#include "gpu/backend.hpp"
#include "gpu/driver/driver.hpp"
#include "gpu/jit/installed_compiler.hpp"

namespace pixweld::cuda {
namespace {

constexpr int oldest_architecture = 75;  ///< Compute capability 7.5.

int gpu_count() {
    int count = 0;
    driver().device_count(&count);
    if (count == 0) throw DeviceError("no usable GPU: the NVIDIA driver finds none");
    return std::min(count, max_gpus);
}

GpuInfo describe_gpu(int index) {
    CUdevice device = 0;
    std::array<char, 256> name{};
    std::size_t memory = 0;
    driver().device(&device, index);
    driver().device_name(name.data(), name.size() - 1, device);
    driver().device_memory(&memory, device);
    return {index, name.data(),
            10 * device_attribute(index, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                device_attribute(index, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            memory};
}

std::vector<GpuInfo> find_usable_gpus() {
    std::vector<GpuInfo> gpus;
    std::exception_ptr reason;
    for (int index = 0, count = gpu_count(); index < count; ++index) {
        try {
            GpuInfo info = supported_gpu(index);
            compiler_identity().target_for(info.compute_capability);
            gpus.push_back(std::move(info));
        } catch (const DeviceError&) {
            // Prefer to report a problem that installing something would fix over one GPU's being too old.
            if (!reason || describe_gpu(index).compute_capability >= oldest_architecture)
                reason = std::current_exception();
        }
    }
    if (gpus.empty()) std::rethrow_exception(reason);
    return gpus;
}

/// The driver's list of GPUs is fixed for the life of a process.
const std::vector<GpuInfo>& known_usable_gpus() {
    require_driver();
    static const auto* const gpus = new std::vector(find_usable_gpus());
    return *gpus;
}

}  // namespace

void require_driver() {
    if (is_forked()) {
        throw DeviceError(
            "no usable GPU: this process was forked from one that uses CUDA; start it afresh instead, as "
            "Python's \"spawn\" does");
    }
    driver();
}

GpuInfo supported_gpu(int index) {
    if (const int count = gpu_count(); index < 0 || index >= count) {
        throw DeviceError(
            fmt::format("there is no GPU {}: this machine has {}, numbered from 0", index, count));
    }
    GpuInfo info = describe_gpu(index);
    if (info.compute_capability >= oldest_architecture) return info;
    throw DeviceError(
        fmt::format("no usable GPU: the {} has compute capability {:.1f}, and pixweld needs {:.1f}",
                    info.name, info.compute_capability / 10.0, oldest_architecture / 10.0));
}

std::vector<GpuInfo> usable_gpus() { return known_usable_gpus(); }

int default_gpu(int current) {
    const std::vector<GpuInfo>& gpus = known_usable_gpus();
    return std::ranges::count(gpus, current, &GpuInfo::index) > 0 ? current : gpus.front().index;
}

int gpu_of_stream(void* stream) {
    require_driver();
    CUcontext context = nullptr;
    const CUresult result = driver().stream_context.unchecked(static_cast<CUstream>(stream), &context);
    // A default stream has the thread's context, and the thread may have none.
    if (result == CUDA_ERROR_INVALID_CONTEXT) return default_gpu(-1);
    check(result, driver().stream_context.name);
    const ContextScope scope(context);
    CUdevice device = 0;
    driver().current_device(&device);
    return device;
}

int gpu_holding(const void* address) {
    require_driver();
    int index = 0;
    const CUresult result = driver().pointer_attribute.unchecked(&index, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                                 device_pointer(address));
    if (result == CUDA_ERROR_INVALID_VALUE) {
        throw UsageError("a view says that it is in device memory, but no GPU knows its address");
    }
    check(result, driver().pointer_attribute.name);
    return index;
}

}  // namespace pixweld::cuda
