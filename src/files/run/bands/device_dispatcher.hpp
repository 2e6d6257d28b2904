// Where a batch's bands are computed. Since all devices write the same bytes, that may change from one band
// to the next: under `auto` the CPU works while the GPU opens, and takes over again if the GPU fails.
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
#include "runtime/gpu_policy.hpp"

namespace pixweld {

class DeviceDispatcher {
public:
    /// `typical` and `size` describe a page of the batch, which has `pixels`. For Device::Kind::gpu, throws a
    /// DeviceError at once if the GPU cannot run a kernel.
    DeviceDispatcher(const Plan& typical, Size size, double pixels, Device device, int threads);

    /// Under `auto`, starts to open the GPU if that pays for `pixels` more. Any thread may call it.
    void expect(const Plan& typical, Size size, double pixels);

    /// Whether the next band should be made ready for the GPU.
    bool wants_gpu() const { return gpu_ready_; }

    /// Gives `buffer` room for `bytes`, pinned if it is meant for the GPU and that can be had. Its contents
    /// may be lost.
    View reserve(std::optional<Image>& buffer, std::size_t bytes, bool for_gpu);

    /// If `on_gpu`, the views must not overlap. `threads` is for the CPU.
    void run(const Pipeline& pipeline, const Task& task, bool on_gpu, int threads, StageTimes& times);

    /// Ends the opening of the GPU at its next step, and says in `report` which devices did the work.
    void finish(Report& report);

private:
    void open_gpu(const Plan& typical, Size size, const std::stop_token& stop = {});

    void run_on_gpu(const Pipeline& pipeline, const Task& task, const RunOptions& options);

    /// Call in a handler of `error`. Throws it on unless the device was left to us.
    void give_up_gpu(const std::exception& error);

    const GpuPolicy policy_;
    const int threads_;
    std::atomic<int> gpu_ = -1;  ///< Set before the GPU is ready.
    std::atomic<bool> opening_ = false;
    std::atomic<bool> gpu_ready_ = false;
    std::atomic<bool> used_gpu_ = false;
    std::atomic<bool> used_cpu_ = false;
    std::atomic<bool> short_of_memory_ = false;
    std::shared_mutex gpu_memory_;  ///< Once that is short, one band at a time has it.
    std::once_flag gave_up_;
    std::optional<std::string> note_;
    Throttle throttle_;  ///< Of the CPU's bands.
    std::jthread opener_;
};

}  // namespace pixweld
