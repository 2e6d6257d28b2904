#include "runtime/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "pixweld/error.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/gpu_policy.hpp"

namespace pixweld {
namespace {

// Orders of magnitude, measured on an H100 and its host. "Instructions" are those of OpChain::cost.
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
double cpu_share(const OpChain& chain, std::size_t n) {
    constexpr double share_in_bit_planes = 0.3;
    const Stencil* stencil = chain.stencil_at(n);
    if (stencil == nullptr || !stencil->is_rank()) return 1;
    const std::size_t bytes = n < chain.integer_operations() ? size_of(chain.source_type) : sizeof(float);
    const bool is_wide =
        stencil->kind == Stencil::Kind::median && stencil->cells() > device::max_network_cells;
    return (is_wide ? share_in_bit_planes : 1) * static_cast<double>(bytes) / sizeof(float);
}

/// Of so many `pixels`, in images of `size` if that is known.
Demand demand_of(const Plan& plan, double pixels, Size size) {
    const OpChain& chain = plan.chain;
    Demand demand{pixels * chain.cost(), pixels * bytes_per_pixel(plan.input)};
    double left = pixels;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        double touched = left;
        if (const Resample* resample = chain.resample_at(n); resample != nullptr && area_of(size) > 0) {
            const Size after = resample->size_after(size);
            left *= area_of(after) / area_of(size);
            size = after;
            touched = resample->copies() ? left : std::max(touched, left);
        }
        demand.instructions += (touched - pixels) * chain.cost_at(n);
        if (chain.stencil_at(n) != nullptr) demand.window_instructions += touched * chain.cost_at(n);
        demand.spared_instructions += touched * chain.cost_at(n) * (1 - cpu_share(chain, n));
    }
    demand.instructions *= chain.widening;
    demand.window_instructions *= chain.widening;
    demand.spared_instructions *= chain.widening;
    demand.bytes_out = left * bytes_per_pixel(plan.output);
    return demand;
}

Estimate times_of(const Demand& demand, int threads, bool pinned, bool is_open) {
    const double bytes = demand.bytes_in + demand.bytes_out;
    const double packing = bytes / (packing_bytes_per_second * std::min(threads, threads_that_fill_memory));
    const double chains = (demand.instructions - demand.window_instructions) / gpu_instructions_per_second +
                          demand.window_instructions / gpu_window_instructions_per_second;
    return {(demand.instructions - demand.spared_instructions) / (cpu_instructions_per_second * threads),
            (is_open ? call_seconds : open_seconds) + bytes / link_bytes_per_second + (pinned ? 0 : packing) +
                chains};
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
    // Most calls are too small even for a GPU that is open, and are spared the question whether it is.
    return times_of(total, threads, pinned, true).favours_gpu() &&
           times_of(total, threads, pinned, cuda::is_default_open()).favours_gpu();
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

/// Runs on a GPU, and on the CPU whatever that leaves undone when it fails.
class FallbackExecutable final : public Executable {
public:
    FallbackExecutable(const DeviceChoice& choice, const OpChain& chain)
        : choice_(choice), chain_(chain), on_gpu_(choice.backend.prepare(chain)) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override try {
        cuda::run_with_rescue(*on_gpu_, tasks, options,
                              [&](const DeviceError& error, std::span<const Task> remaining) {
                                  choice_.give_up_gpu(error, options);
                                  cpu::backend().prepare(chain_)->run(remaining, options);
                              });
    } catch (const InputLost& error) {
        avoid_gpus(error);
        throw;
    }

private:
    DeviceChoice choice_;
    OpChain chain_;
    std::unique_ptr<Executable> on_gpu_;
};

class FallbackBackend final : public Backend {
public:
    explicit FallbackBackend(const DeviceChoice& choice) : choice_(choice) {}

    std::string name() const override { return choice_.backend.name(); }

    std::unique_ptr<Executable> prepare(const OpChain& chain) override {
        return std::make_unique<FallbackExecutable>(choice_, chain);
    }

    void run_branches(std::span<const OpChain* const> chains, std::span<const Executable* const> executables,
                      std::span<const Task> tasks, const RunOptions& options) override {
        choice_.backend.run_branches(chains, executables, tasks, options);
    }
    std::string describe(const Plan& plan, Size size) const override {
        return choice_.backend.describe(plan, size);
    }

private:
    DeviceChoice choice_;
};

}  // namespace

Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned, Size typical) {
    return times_of(demand_of(plan, pixels, typical), threads, pinned, cuda::is_default_open());
}

void DeviceChoice::give_up_gpu(const std::exception& error, const RunOptions& options) const {
    avoid_gpus(error);
    if (options.stream != nullptr) cuda::wait_for(gpu, options.stream);
}

DeviceChoice choose_device(std::span<const Plan* const> plans, std::span<const Task> tasks,
                           const RunOptions& options) {
    const Device& device = options.device;
    const int threads = platform::thread_count(options.threads);
    if (const std::optional<int> holder = holding_gpu(tasks)) {
        if (device.kind == Device::Kind::cpu || (device.index >= 0 && device.index != *holder)) {
            throw UsageError(
                fmt::format("the pixels are on GPU {}, so no other device can run on them", *holder));
        }
        return {cuda::backend(*holder), *holder};
    }
    if (device.kind == Device::Kind::cpu) return {cpu::backend()};

    const bool is_automatic = device.kind == Device::Kind::automatic;
    // A caller who gives a stream may have queued the input's arrival on it.
    if (options.stream != nullptr) {
        const int gpu = device.index >= 0 ? device.index : cuda::gpu_of_stream(options.stream);
        if (!is_automatic || !avoids_gpus()) return {cuda::backend(gpu), gpu, is_automatic};
        cuda::wait_for(gpu, options.stream);
        return {cpu::backend()};
    }

    if (is_automatic && (!favours_gpu(plans, tasks, threads) || avoids_gpus())) return {cpu::backend()};
    const GpuPolicy policy(device);
    try {
        const int gpu = policy.gpu();
        return {cuda::backend(gpu), gpu, is_automatic};
    } catch (const DeviceError& error) {
        policy.fall_back(error);
        return {cpu::backend()};
    }
}

Backend& choose_backend(std::span<const Plan* const> plans, std::span<const Task> tasks,
                        const RunOptions& options) {
    const DeviceChoice choice = choose_device(plans, tasks, options);
    if (!choice.falls_back) return choice.backend;
    // Pipelines keep their executables by the backend's address, so each GPU's backend has one lasting twin.
    static auto* const twins = new std::map<const Backend*, FallbackBackend>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return twins->try_emplace(&choice.backend, choice).first->second;
}

}  // namespace pixweld
