// Which GPU a caller's Device means, and what follows when it fails. Arrays, files, `explain` and the preview
// all ask here. Under `auto` the CPU takes over from a GPU that fails, and the whole process then leaves GPUs
// alone for a minute, so that a lasting fault is not paid for at every call and a passing one is outlived.
#pragma once

#include <exception>

#include "pixweld/devices.hpp"

namespace pixweld {

class GpuPolicy {
public:
    /// Notes the calling thread's current GPU, so that other threads can act for it. Loads no driver.
    explicit GpuPolicy(Device device);

    bool is_automatic() const { return device_.kind == Device::Kind::automatic; }

    /// The GPU that was named, or else the thread's if it is usable, or else the first that is. Opens none.
    /// Throws a DeviceError if there is none, or under `auto` while GPUs are avoided.
    int gpu() const;

    /// Call in a handler of `error`. Throws it on unless the device is `auto`, where the CPU must take over.
    void fall_back(const std::exception& error) const;

private:
    Device device_;
    int current_;
};

/// `device`, with the calling thread's current GPU named if it is usable.
Device for_other_threads(Device device);

/// Whether `auto` is leaving GPUs alone after a failure.
bool avoids_gpus();
void avoid_gpus(const std::exception& reason);
void stop_avoiding_gpus();

}  // namespace pixweld
