#include "preview/engine.hpp"

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/gpu_policy.hpp"

namespace pixweld::cli {
namespace {

/// Nobody sees a shorter wait, while a GPU would take half a second to compile for each new kind of step.
constexpr double unnoticed_seconds = 0.02;

}  // namespace

void copy_pixels(const ConstView& from, const View& to, const RunOptions& options) {
    // As bytes, so that one kernel serves every format.
    static const Pipeline copy;
    copy.run(plane_of(from, 0), plane_of(to, 0), options);
}

ConstView Resident::for_gpu(int index) const {
    const std::lock_guard lock(uploading_);
    if (for_gpu_) return *for_gpu_;
    const ConstView host = on_host();
    try {
        const Image device(host.width, host.height, host.format, Memory::device, index);
        copy_pixels(host, device.view(), {.device = Device::gpu(index)});
        return for_gpu_.emplace(device_.emplace(device).view());
    } catch (const OutOfDeviceMemory&) {
        return for_gpu_.emplace(host);
    }
}

Engine::Engine(const FileOptions& options)
    : device_(options.device), threads_(platform::thread_count(options.threads)) {
    cpu::backend();  // A wrong PIXWELD_CPU is an error of the command.
    if (device_.kind == Device::Kind::gpu) cuda::backend(GpuPolicy(device_).gpu());
}

std::string Engine::run(const Estimate& estimate, const std::function<void(const RunOptions&)>& work) {
    const bool is_automatic = device_.kind == Device::Kind::automatic;
    if (device_.kind == Device::Kind::gpu ||
        (is_automatic && !avoids_gpus() && estimate.cpu_seconds > unnoticed_seconds)) {
        const GpuPolicy policy(device_);
        std::string name;
        try {
            const int index = policy.gpu();
            name = cuda::backend(index).name();
            work({.device = Device::gpu(index), .threads = threads_});
            return name;
        } catch (const DeviceError& error) {
            policy.fall_back(error);
            const std::lock_guard lock(mutex_);
            if (!name.empty()) note_ = fmt::format("the CPU does work meant for a GPU: {}", error.what());
        }
    }
    work({.device = Device::cpu(), .threads = threads_});
    return cpu::backend().name();
}

std::string Engine::note() const {
    const std::lock_guard lock(mutex_);
    return note_;
}

double seconds_on(const RunOptions& device, const Estimate& estimate) {
    return device.device.kind == Device::Kind::gpu ? estimate.gpu_seconds : estimate.cpu_seconds;
}

}  // namespace pixweld::cli
