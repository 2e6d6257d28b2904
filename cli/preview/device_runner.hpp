// Runs the preview's work on the device that runtime/device_policy.hpp chooses, and keeps images on that
// device.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "pixweld/files.hpp"
#include "runtime/device_policy.hpp"

namespace pixweld::cli {

/// An image that stays in memory from one request to the next: on the host, and also on the GPU once that has
/// needed it.
class ResidentImage {
public:
    explicit ResidentImage(Image pixels) : host_(std::move(pixels)) {}

    ConstView on_host() const { return host_.view(); }

    /// The copy on that GPU of an interleaved image. If the GPU has no room, it is the host's view, and each
    /// call uploads what it needs.
    ConstView for_gpu(int index) const;

private:
    Image host_;
    mutable std::mutex uploading_;
    mutable std::optional<ConstView> for_gpu_;  ///< Once set, a view of `device_` or else of `host_`.
    mutable std::optional<Image> device_;
};

/// Copies between two interleaved views of the same size and format, in any kinds of memory.
void copy_pixels(const ConstView& from, const View& to, const RunOptions& options);

/// Chooses the device for each piece of the preview's work. All requests share one.
class DeviceRunner {
public:
    /// Throws a DeviceError if the options name a GPU that is not usable.
    explicit DeviceRunner(const FileOptions& options);

    int threads() const { return threads_; }

    /// Calls `work` with the options of the device chosen for `estimate`, and returns that device's name.
    /// Under `auto`, if the GPU fails, it calls `work` again for the CPU.
    std::string run(const Estimate& estimate, const std::function<void(const RunOptions&)>& work);

    /// A note on why the CPU has taken over from a GPU. Empty if it has not.
    std::string note() const;

private:
    DevicePolicy policy_;
    const int threads_;
};

/// The estimated time on the device that the options name.
double seconds_on(const RunOptions& device, const Estimate& estimate);

}  // namespace pixweld::cli
