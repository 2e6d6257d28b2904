// Where a preview computes.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "pixweld/files.hpp"
#include "runtime/device_choice.hpp"

namespace pixweld::cli {

/// Pixels that stay in memory from one request to the next: on the host, and on the GPU once it has needed
/// them.
class Resident {
public:
    explicit Resident(Image pixels) : host_(std::move(pixels)) {}

    ConstView on_host() const { return host_.view(); }

    /// Of a plain image. It is the host's view if the GPU has no room, and then only what is needed travels.
    ConstView for_gpu(int index) const;

private:
    Image host_;
    mutable std::mutex uploading_;
    mutable std::optional<ConstView> for_gpu_;
    mutable std::optional<Image> device_;
};

/// Copies between views of one size and one plain format, wherever they are.
void copy_pixels(const ConstView& from, const View& to, const RunOptions& options);

class Engine {
public:
    /// Throws a DeviceError if the options name a GPU that is not usable.
    explicit Engine(const FileOptions& options);

    int threads() const { return threads_; }

    /// Calls `work` with the options of the device that suits `estimate`, and gives that device's name. Under
    /// `auto` it calls it again for the CPU if the GPU fails.
    std::string run(const Estimate& estimate, const std::function<void(const RunOptions&)>& work);

    /// Why the CPU does work that was meant for a GPU; else empty.
    std::string note() const;

private:
    const Device device_;
    const int threads_;
    mutable std::mutex mutex_;
    std::string note_;
};

double seconds_on(const RunOptions& device, const Estimate& estimate);

}  // namespace pixweld::cli
