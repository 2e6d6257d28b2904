// The one policy for choosing a device, and for falling back to the CPU. Calls on arrays, batches of files,
// `explain` and the preview all ask here, and none of them includes a backend.
//
// `auto` takes a GPU where the estimated times favour it. If that GPU cannot be opened, or fails later, the
// CPU takes over. The whole process then avoids GPUs for a minute, so that a lasting fault does not slow down
// every call, and a passing one does not cost the GPU for good. A GPU that the user named never falls back.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "ir/backend.hpp"
#include "pixweld/devices.hpp"
#include "runtime/time_estimate.hpp"

namespace pixweld {

/// A device that is ready for work.
struct OpenDevice {
    Backend* backend;
    int gpu = -1;  ///< The GPU's index, or -1 for the CPU.

    bool is_gpu() const { return gpu >= 0; }

    /// The device as RunOptions names it.
    Device device() const { return is_gpu() ? Device::gpu(gpu) : Device::cpu(); }
};

/// Throws a UsageError if PIXWELD_CPU names an instruction set that this CPU lacks.
OpenDevice open_cpu();

/// What `auto` optimises for.
enum class Goal {
    /// The time until this work is done, the opening of a GPU included.
    total_time,
    /// The response of an interactive program, which repeats similar work on pixels that stay on the GPU.
    /// Opening a GPU then pays off for any work that keeps the user waiting.
    responsiveness,
};

/// Whether work with this `estimate` should go to a GPU, given the user's choice of `device`.
bool wants_gpu(Device device, const Estimate& estimate, Goal goal = Goal::total_time);

/// Why the CPU took over work that was meant for a GPU.
struct Fallback {
    std::string reason;
    bool gpu_was_open;  ///< False if no GPU could be opened at all.

    /// The reason as a note for the user.
    std::string note() const { return "the CPU did work meant for a GPU: " + reason; }
};

/// Opens the GPU that a user's choice of device means, and handles its failures. It is thread-safe.
class DevicePolicy {
public:
    /// Records the calling thread's current GPU, so that other threads can act for it. Loads no driver.
    explicit DevicePolicy(Device device);

    Device device() const { return device_; }
    bool is_automatic() const { return device_.kind == Device::Kind::automatic; }

    /// The index of the GPU that the user named, or else the thread's current one if it is usable, or else
    /// the first that is. This loads the driver, but opens no GPU. Throws a DeviceError if there is none, or
    /// under `auto` while GPUs are avoided.
    int find_gpu() const;

    /// Opens that GPU, which takes some tenths of a second the first time.
    OpenDevice open_gpu();

    /// Calls `work` for the GPU if `on_gpu` is set, and otherwise for the CPU. Under `auto`, if the GPU
    /// fails, it calls `work` again for the CPU. Returns the device that completed the work.
    OpenDevice run(bool on_gpu, const std::function<void(const OpenDevice&)>& work);

    /// Must be called in a handler of the GPU's `error`. Under `auto` it returns, and the caller must then
    /// use the CPU. Otherwise it rethrows the error.
    void fall_back(const std::exception& error);

    /// The failure that made the CPU take over, if there was any.
    std::optional<Fallback> fallback() const;

private:
    const Device device_;
    const int current_gpu_;

    mutable std::mutex mutex_;
    bool gpu_was_open_ = false;
    std::optional<Fallback> fallback_;
};

/// `device` with the calling thread's current GPU filled in, if that is usable, for use on another thread.
Device for_other_threads(Device device);

/// Returns when all work that is queued on a `stream` of that GPU is done.
void wait_for_stream(int gpu, void* stream);

/// Whether `auto` is avoiding GPUs because one failed within the last minute.
bool avoids_gpus();
/// Makes `auto` avoid GPUs for a minute, and records the reason. Does nothing if it already avoids them.
void avoid_gpus(const std::exception& reason);
void stop_avoiding_gpus();

}  // namespace pixweld
