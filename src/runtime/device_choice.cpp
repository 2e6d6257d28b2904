#include "runtime/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cpu/backend.hpp"
#include "cuda/backend.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

// Orders of magnitude, measured on an H100 and its host. "Instructions" are those of Kernel::cost.
constexpr double cpu_instructions_per_second = 30e9;          // Of one thread.
constexpr double gpu_instructions_per_second = 2e12;          // Of the interpreter, which long chains need.
constexpr double gpu_window_instructions_per_second = 15e12;  // Of filters, which have engines of their own.
constexpr double open_seconds = 0.35;                         // The context and the pinned buffers.
constexpr double call_seconds = 30e-6;
constexpr double link_bytes_per_second = 25e9;
constexpr double packing_bytes_per_second = 8e9;  // Of one thread.
constexpr int threads_that_fill_memory = 4;

struct Demand {
    double instructions = 0;
    double bytes_in = 0;
    double bytes_out = 0;
    double window_instructions = 0;  ///< Those of `instructions` that filters take.
    double spared_instructions = 0;  ///< Those that the CPU does without.
};

/// Of the cost of the `n`-th operation. The CPU ranks several codes in the time of a float, and finds a wide
/// median in bit planes.
double cpu_share(const Kernel& kernel, std::size_t n) {
    constexpr double share_in_bit_planes = 0.3;
    const Area* area = kernel.area_at(n);
    if (area == nullptr || !area->is_rank()) return 1;
    const std::size_t bytes = n < kernel.integer_operations() ? size_of(kernel.source_type) : sizeof(float);
    const bool is_wide = area->kind == Area::Kind::median && area->cells() > device::max_network_cells;
    return (is_wide ? share_in_bit_planes : 1) * static_cast<double>(bytes) / sizeof(float);
}

/// Of so many `pixels`, in images of `size` if that is known.
Demand demand_of(const Plan& plan, double pixels, Size size) {
    const Kernel& kernel = plan.kernel;
    Demand demand{pixels * kernel.cost(), pixels * bytes_per_pixel(plan.input)};
    double left = pixels;
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        double touched = left;
        if (const Reshape* reshape = kernel.reshape_at(n); reshape != nullptr && area_of(size) > 0) {
            const Size after = reshape->size_after(size);
            left *= area_of(after) / area_of(size);
            size = after;
            touched = reshape->copies() ? left : std::max(touched, left);
        }
        demand.instructions += (touched - pixels) * kernel.cost_at(n);
        if (kernel.area_at(n) != nullptr) demand.window_instructions += touched * kernel.cost_at(n);
        demand.spared_instructions += touched * kernel.cost_at(n) * (1 - cpu_share(kernel, n));
    }
    demand.instructions *= kernel.widening;
    demand.window_instructions *= kernel.widening;
    demand.spared_instructions *= kernel.widening;
    demand.bytes_out = left * bytes_per_pixel(plan.output);
    return demand;
}

Estimate times_of(const Demand& demand, int threads, bool pinned) {
    const double bytes = demand.bytes_in + demand.bytes_out;
    const double packing = bytes / (packing_bytes_per_second * std::min(threads, threads_that_fill_memory));
    const double kernels = (demand.instructions - demand.window_instructions) / gpu_instructions_per_second +
                           demand.window_instructions / gpu_window_instructions_per_second;
    return {(demand.instructions - demand.spared_instructions) / (cpu_instructions_per_second * threads),
            (cuda::is_open(0) ? call_seconds : open_seconds) + bytes / link_bytes_per_second +
                (pinned ? 0 : packing) + kernels};
}

bool favours_gpu(std::span<const Plan* const> plans, std::span<const Task> tasks, int threads) {
    const bool are_branches = plans.size() > 1;
    Demand total;
    bool pinned = true;
    for (std::size_t n = 0; n < tasks.size(); ++n) {
        const auto& task = tasks[n];
        const Demand demand =
            demand_of(*plans[are_branches ? n : 0], area_of(size_of(task.input)), task.whole_input());
        total.instructions += demand.instructions;
        total.window_instructions += demand.window_instructions;
        total.spared_instructions += demand.spared_instructions;
        total.bytes_in += are_branches && n > 0 ? 0 : demand.bytes_in;
        total.bytes_out += demand.bytes_out;
        pinned &= task.input.memory == Memory::pinned && task.output.memory == Memory::pinned;
    }
    return times_of(total, threads, pinned).favours_gpu();
}

/// The GPU that holds the tasks' device memory, if there is any.
std::optional<int> holding_gpu(std::span<const Task> tasks) {
    std::optional<int> holder;
    const auto look_at = [&](const auto& view) {
        if (view.memory != Memory::device) return;
        const int index = cuda::gpu_holding(view.data);
        if (holder.value_or(index) != index) throw UsageError("the images of one call must be on one GPU");
        holder = index;
    };
    for (const Task& task : tasks) {
        look_at(task.input);
        look_at(task.output);
    }
    return holder;
}

}  // namespace

Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned, Size typical) {
    return times_of(demand_of(plan, pixels, typical), threads, pinned);
}

Backend& choose_backend(std::span<const Plan* const> plans, std::span<const Task> tasks,
                        const RunOptions& options) {
    const Device& device = options.device;
    const int threads = cpu::thread_count(options.threads);
    if (const std::optional<int> holder = holding_gpu(tasks)) {
        if (device.kind == Device::Kind::cpu || (device.index >= 0 && device.index != *holder)) {
            throw UsageError(
                fmt::format("the pixels are on GPU {}, so no other device can run on them", *holder));
        }
        return cuda::backend(*holder);
    }
    if (device.kind == Device::Kind::cpu) return cpu::backend();
    // A caller who gives a stream may have queued the input's arrival on it.
    if (device.kind == Device::Kind::gpu || options.stream != nullptr)
        return cuda::backend(std::max(device.index, 0));

    if (!favours_gpu(plans, tasks, threads)) return cpu::backend();
    try {
        return cuda::backend(cuda::is_open(0) ? 0 : cuda::usable_gpus().front().index);
    } catch (const DeviceError&) {
        return cpu::backend();
    }
}

}  // namespace pixweld
