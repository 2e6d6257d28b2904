#include "files/run/bands/device_dispatcher.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/numbers.hpp"
#include "core/trace.hpp"
#include "ir/regions/band_tasks.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {

namespace {

/// Pinning takes about 0.5 ms for each MB, and takes the memory away from everything else.
constexpr std::size_t max_pinned_bytes = 512 << 20;
constexpr std::size_t max_warm_up_bytes = 64 << 20;

/// Runs one small band, so that the kernels for images of `size` are compiled and known to work.
void warm_up(Backend& gpu, const Plan& plan, Size size) {
    const OpChain& chain = plan.chain;
    const std::unique_ptr<Executable> executable = gpu.prepare(chain);
    // Without a resample the size hardly affects the kernels, so a few pixels with a row's alignment will do.
    if (!chain.resamples()) size = {16 + size.width % 16, 1};
    const Size result = chain.size_after(size);
    const RowRange to{result,
                      {0, std::min<std::int64_t>(chain.target_arrangement.row_multiple(), result.height)}};
    const RowRange from{size, required_rows(chain, to.rows, size)};
    if (plan.input.size_in_bytes(size.width, from.rows.size()) > max_warm_up_bytes) return;
    const Image input(size.width, from.rows.size(), chain.source_format());
    const Image output(result.width, to.rows.size(), chain.target_format());
    std::memset(input.view().data, 0, input.size_in_bytes());
    const Task task = task_between(chain, input.view(), from, output.view(), to);
    executable->run({&task, 1}, {});
}

/// Runs `task` in parts, halving their rows until the GPU has room for one.
void run_in_parts(const Pipeline& pipeline, const Task& task, const RunOptions& options) {
    const OpChain& chain =
        PipelineAccess::plan(pipeline, task.input.format, task.output.format, task.whole_input()).chain;
    const std::int64_t multiple = chain.target_arrangement.row_multiple();
    std::int64_t rows = task.output.height;
    for (std::int64_t first = 0; first < task.output.height;) {
        const Task part = band_of(chain, task, first, rows);
        try {
            PipelineAccess::run(pipeline, part, options);
            first += rows;
        } catch (const OutOfDeviceMemory&) {
            // After a rotation by 90 degrees every part needs all of the input, so halving again would not
            // help.
            const bool is_all_input =
                part.input.height == task.input.height && 64 * rows < task.output.height;
            if (rows <= multiple || is_all_input) throw;
            rows = round_up(divide_up(rows, std::int64_t{2}), multiple);
        }
    }
}

}  // namespace

Estimate estimate_batch_times(const Plan& typical, Size size, double pixels, int threads) {
    constexpr bool bands_are_pinned = true;
    return estimate_times(typical, pixels, threads, bands_are_pinned, size);
}

DeviceDispatcher::DeviceDispatcher(const Plan& typical, Size size, double pixels, Device device, int threads)
    : policy_(device), threads_(threads) {
    if (device.kind == Device::Kind::gpu) open_gpu(typical, size);
    expect(typical, size, pixels);
}

void DeviceDispatcher::expect(const Plan& typical, Size size, double pixels) {
    if (!policy_.is_automatic() || opening_) return;
    if (!pixweld::wants_gpu(policy_.device(), estimate_batch_times(typical, size, pixels, threads_))) return;
    if (opening_.exchange(true)) return;
    // The CPU's work in the meantime saves the GPU only moments, so it must not delay the opening. One spare
    // core would not be enough, as it may be a hyperthread of a busy one.
    throttle_.limit(std::max(platform::usable_cores() / 2, 1));
    opener_ = std::jthread([this, &typical, size](const std::stop_token& stop) {
        open_gpu(typical, size, stop);
        throttle_.lift();
    });
}

void DeviceDispatcher::open_gpu(const Plan& typical, Size size, const std::stop_token& stop) {
    try {
        // Loading the driver, creating the context and compiling each take long, and none can be interrupted.
        policy_.find_gpu();
        if (stop.stop_requested()) return;
        gpu_ = policy_.open_gpu();
        if (stop.stop_requested()) return;
        warm_up(*gpu_.backend, typical, size);
        gpu_ready_ = true;
    } catch (const std::exception& error) {
        give_up_gpu(error);
    }
}

void DeviceDispatcher::give_up_gpu(const std::exception& error) {
    policy_.fall_back(error);
    gpu_ready_ = false;
}

View DeviceDispatcher::reserve(std::optional<Image>& buffer, std::size_t bytes, bool for_gpu) {
    const bool pinned = for_gpu && bytes <= max_pinned_bytes;
    if (buffer && buffer->size_in_bytes() >= bytes && (!pinned || buffer->view().memory == Memory::pinned))
        return buffer->view();
    buffer.reset();
    constexpr std::size_t width = 1 << 16;
    const auto rows = static_cast<std::int64_t>(divide_up(bytes, width));
    try {
        if (pinned) return buffer.emplace(width, rows, Format{}, Memory::pinned, gpu_.gpu).view();
    } catch (const DeviceError& error) {
        give_up_gpu(error);
    }
    return buffer.emplace(width, rows, Format{}).view();
}

void DeviceDispatcher::run(const Pipeline& pipeline, const Task& task, bool on_gpu, int threads,
                           StageTimes& times) {
    if (on_gpu && gpu_ready_) {
        try {
            run_on_gpu(pipeline, task, {.device = gpu_.device(), .timing = &times.gpu});
            used_gpu_ = true;
            return;
        } catch (const DeviceError& error) {
            give_up_gpu(error);
        }
    }
    const Throttle::Permit permit(throttle_);
    const TraceRange range("compute");
    Timing timing;
    PipelineAccess::run(pipeline, task,
                        {.device = Device::cpu(), .threads = permit.threads_of(threads), .timing = &timing});
    times.cpu += timing.compute;
    used_cpu_ = true;
}

void DeviceDispatcher::run_on_gpu(const Pipeline& pipeline, const Task& task, const RunOptions& options) {
    try {
        if (!short_of_memory_) {
            const std::shared_lock among_others(gpu_memory_);
            return PipelineAccess::run(pipeline, task, options);
        }
    } catch (const OutOfDeviceMemory&) {
        // A GPU this full is in use by another program, so `auto` leaves it for the CPU.
        if (policy_.is_automatic()) throw;
        short_of_memory_ = true;
    }
    const std::lock_guard alone(gpu_memory_);
    run_in_parts(pipeline, task, options);
}

void DeviceDispatcher::finish(Report& report) {
    opener_.request_stop();
    if (opener_.joinable()) opener_.join();
    report.used_gpu = used_gpu_ || (gpu_ready_ && !policy_.is_automatic());
    if (report.used_gpu) report.device = gpu_.backend->name();
    if (used_cpu_ || !report.used_gpu)
        report.device += (report.used_gpu ? " and " : "") + open_cpu().backend->name();
    if (const std::optional<Fallback> fallback = policy_.fallback()) report.notes.push_back(fallback->note());
}

}  // namespace pixweld
