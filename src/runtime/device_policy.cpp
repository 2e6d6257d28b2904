#include "runtime/device_policy.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>

#include "core/fork_safety.hpp"
#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

using AvoidanceClock = std::chrono::steady_clock;

constexpr std::chrono::minutes avoidance_duration(1);

/// Nobody notices a shorter wait, while a GPU would take half a second to compile each new kind of step.
constexpr double unnoticed_seconds = 0.02;

std::atomic<AvoidanceClock::time_point> end_of_avoidance;

struct AvoidanceReason {
    ForkSafeMutex mutex;
    std::string text;
};

AvoidanceReason& avoidance_reason() {
    return fork_safe_static([] { return AvoidanceReason(); });
}

/// The calling thread's current GPU if it matters for `device`, and otherwise -1.
int current_gpu_for(Device device) {
    return device.kind == Device::Kind::cpu || device.index >= 0 ? -1 : cuda::current_gpu();
}

}  // namespace

OpenDevice open_cpu() { return {&cpu::backend()}; }

bool wants_gpu(Device device, const Estimate& estimate, Goal goal) {
    if (device.kind != Device::Kind::automatic) return device.kind == Device::Kind::gpu;
    return goal == Goal::responsiveness ? estimate.cpu_seconds > unnoticed_seconds : estimate.favours_gpu();
}

DevicePolicy::DevicePolicy(Device device) : device_(device), current_gpu_(current_gpu_for(device)) {}

int DevicePolicy::find_gpu() const {
    if (is_automatic() && avoids_gpus()) {
        const std::lock_guard lock(avoidance_reason().mutex);
        throw DeviceError(avoidance_reason().text);
    }
    return device_.index >= 0 ? device_.index : cuda::default_gpu(current_gpu_);
}

OpenDevice DevicePolicy::open_gpu() {
    const int gpu = find_gpu();
    const OpenDevice opened{&cuda::backend(gpu), gpu};
    const std::lock_guard lock(mutex_);
    gpu_was_open_ = true;
    return opened;
}

OpenDevice DevicePolicy::run(bool on_gpu, const std::function<void(const OpenDevice&)>& work) {
    if (on_gpu) {
        try {
            const OpenDevice gpu = open_gpu();
            work(gpu);
            return gpu;
        } catch (const DeviceError& error) {
            fall_back(error);
        }
    }
    const OpenDevice cpu = open_cpu();
    work(cpu);
    return cpu;
}

void DevicePolicy::fall_back(const std::exception& error) {
    if (!is_automatic()) throw;
    // While GPUs are avoided, further errors only follow from the one that started it.
    const bool is_new_failure = !avoids_gpus();
    avoid_gpus(error);
    const std::lock_guard lock(mutex_);
    if (!fallback_ || is_new_failure) fallback_ = {error.what(), gpu_was_open_};
}

std::optional<Fallback> DevicePolicy::fallback() const {
    const std::lock_guard lock(mutex_);
    return fallback_;
}

Device for_other_threads(Device device) try {
    const int current = current_gpu_for(device);
    if (current >= 0 && cuda::default_gpu(current) == current) device.index = current;
    return device;
} catch (const DeviceError&) {
    return device;  // The other thread will find that no GPU is usable, and handle that.
}

void wait_for_stream(int gpu, void* stream) { cuda::wait_for(gpu, stream); }

bool avoids_gpus() { return AvoidanceClock::now() < end_of_avoidance.load(); }

void avoid_gpus(const std::exception& reason) {
    const std::lock_guard lock(avoidance_reason().mutex);
    if (avoids_gpus()) return;
    avoidance_reason().text = reason.what();
    end_of_avoidance = AvoidanceClock::now() + avoidance_duration;
}

void stop_avoiding_gpus() { end_of_avoidance = AvoidanceClock::time_point(); }

}  // namespace pixweld
