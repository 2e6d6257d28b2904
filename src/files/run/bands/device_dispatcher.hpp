// Sends each band of a batch to the CPU or to the GPU, as runtime/device_policy.hpp decides. It is
// thread-safe.
//
// All devices write the same bytes, so the device may change from one band to the next. Under `auto` the CPU
// works while the GPU opens in the background, and takes over again if the GPU fails.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <thread>

#include "core/views.hpp"
#include "files/run/bands/throttle.hpp"
#include "ir/plan.hpp"
#include "pixweld/files.hpp"
#include "runtime/device_policy.hpp"

namespace pixweld {

/// The times from which `auto` chooses the device for a batch of so many `pixels`, whose `typical` page has
/// this `size`.
Estimate estimate_batch_times(const Plan& typical, Size size, double pixels, int threads);

class DeviceDispatcher {
public:
    /// The batch has so many `pixels`, and a `typical` page of this `size`. If the user named a GPU, this
    /// throws a DeviceError at once unless that GPU can run a kernel.
    DeviceDispatcher(const Plan& typical, Size size, double pixels, Device device, int threads);

    /// Under `auto`, starts opening the GPU if that pays off for so many further `pixels`.
    void expect(const Plan& typical, Size size, double pixels);

    /// Whether the next band should be prepared for the GPU.
    bool wants_gpu() const { return gpu_ready_; }

    /// Gives `buffer` room for `bytes`, in pinned memory if it is for the GPU and pinning succeeds. Its
    /// contents may be lost.
    View reserve(std::optional<Image>& buffer, std::size_t bytes, bool for_gpu);

    /// Computes one band. If `on_gpu`, the views must not overlap. `threads` applies to the CPU.
    void run(const Pipeline& pipeline, const Task& task, bool on_gpu, int threads, StageTimes& times);

    /// Stops any opening of the GPU as soon as it can, and records in `report` which devices did the work.
    void finish(Report& report);

private:
    void open_gpu(const Plan& typical, Size size, const std::stop_token& stop = {});

    void run_on_gpu(const Pipeline& pipeline, const Task& task, const RunOptions& options);

    /// Must be called in a handler of `error`. Rethrows it unless the device is `auto`.
    void give_up_gpu(const std::exception& error);

    DevicePolicy policy_;
    const int threads_;
    OpenDevice gpu_{};                   ///< Set before `gpu_ready_` is.
    std::atomic<bool> opening_ = false;  ///< `auto` has started to open the GPU. It is never reset.
    std::atomic<bool> gpu_ready_ = false;
    std::atomic<bool> used_gpu_ = false;
    std::atomic<bool> used_cpu_ = false;
    std::atomic<bool> short_of_memory_ = false;
    std::shared_mutex gpu_memory_;  ///< Once the GPU is short of memory, bands take turns on it.
    Throttle throttle_;             ///< Limits the CPU's threads while the GPU opens.
    std::jthread opener_;
};

}  // namespace pixweld
