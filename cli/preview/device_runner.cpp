#include "preview/device_runner.hpp"

#include <fmt/format.h>

#include "platform/thread_pool.hpp"

namespace pixweld::cli {

void copy_pixels(const ConstView& from, const View& to, const RunOptions& options) {
    // The pixels are copied as bytes, so that one GPU kernel serves every format.
    static const Pipeline copy;
    copy.run(plane_of(from, 0), plane_of(to, 0), options);
}

ConstView ResidentImage::for_gpu(int index) const {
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

DeviceRunner::DeviceRunner(const FileOptions& options)
    : policy_(options.device), threads_(platform::thread_count(options.threads)) {
    // A wrong PIXWELD_CPU or an unusable GPU is an error of the command, and not of each view.
    open_cpu();
    if (options.device.kind == Device::Kind::gpu) policy_.open_gpu();
}

std::string DeviceRunner::run(const Estimate& estimate, const std::function<void(const RunOptions&)>& work) {
    const bool on_gpu = wants_gpu(policy_.device(), estimate, Goal::responsiveness);
    const auto run_on = [&](const OpenDevice& device) {
        work({.device = device.device(), .threads = threads_});
    };
    return policy_.run(on_gpu, run_on).backend->name();
}

std::string DeviceRunner::note() const {
    // On a machine without a GPU, a note beside every view would only be noise.
    const std::optional<Fallback> fallback = policy_.fallback();
    return fallback && fallback->gpu_was_open ? fallback->note() : "";
}

double seconds_on(const RunOptions& device, const Estimate& estimate) {
    return device.device.kind == Device::Kind::gpu ? estimate.gpu_seconds : estimate.cpu_seconds;
}

}  // namespace pixweld::cli
