#include "runtime/gpu_policy.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>

#include "core/fork_safety.hpp"
#include "gpu/backend.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

using AvoidanceClock = std::chrono::steady_clock;

constexpr std::chrono::minutes avoidance(1);

std::atomic<AvoidanceClock::time_point> end_of_avoidance;

struct AvoidanceReason {
    ForkSafeMutex mutex;
    std::string text;
};

AvoidanceReason& avoidance_reason() {
    return made_once([] { return AvoidanceReason(); });
}

}  // namespace

GpuPolicy::GpuPolicy(Device device)
    : device_(device),
      current_(device.kind == Device::Kind::cpu || device.index >= 0 ? -1 : cuda::current_gpu()) {}

int GpuPolicy::gpu() const {
    if (is_automatic() && avoids_gpus()) {
        const std::lock_guard lock(avoidance_reason().mutex);
        throw DeviceError(avoidance_reason().text);
    }
    return device_.index >= 0 ? device_.index : cuda::default_gpu(current_);
}

void GpuPolicy::fall_back(const std::exception& error) const {
    if (!is_automatic()) throw;
    avoid_gpus(error);
}

Device for_other_threads(Device device) try {
    const int current = device.kind == Device::Kind::cpu || device.index >= 0 ? -1 : cuda::current_gpu();
    if (current >= 0 && cuda::default_gpu(current) == current) device.index = current;
    return device;
} catch (const DeviceError&) {
    return device;  // The other thread will find that no GPU is usable, and act on it.
}

bool avoids_gpus() { return AvoidanceClock::now() < end_of_avoidance.load(); }

void avoid_gpus(const std::exception& reason) {
    const std::lock_guard lock(avoidance_reason().mutex);
    if (avoids_gpus()) return;
    avoidance_reason().text = reason.what();
    end_of_avoidance = AvoidanceClock::now() + avoidance;
}

void stop_avoiding_gpus() { end_of_avoidance = AvoidanceClock::time_point(); }

}  // namespace pixweld
