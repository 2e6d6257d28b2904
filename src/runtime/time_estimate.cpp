#include "runtime/time_estimate.hpp"

#include <algorithm>

#include "gpu/backend.hpp"

namespace pixweld {
namespace {

// These are orders of magnitude, measured on an H100 and its host. "Instructions" are those of OpChain::cost.
constexpr double cpu_instructions_per_second = 30e9;           // For one thread.
constexpr double gpu_instructions_per_second = 2e12;           // In the interpreter, for long chains.
constexpr double gpu_stencil_instructions_per_second = 15e12;  // In the engines for stencils.
constexpr double open_seconds = 0.35;                          // Creating the context and pinned buffers.
constexpr double call_seconds = 30e-6;                         // The overhead of one call on an open GPU.
constexpr double pcie_bytes_per_second = 25e9;
constexpr double staging_bytes_per_second = 8e9;  // One thread's copies to pinned memory.
constexpr int threads_that_saturate_memory = 4;

struct Workload {
    double instructions = 0;
    double bytes_in = 0;
    double bytes_out = 0;
    double stencil_instructions = 0;  ///< The part of `instructions` that is in stencils.
    double spared_instructions = 0;   ///< The part of `instructions` that the CPU does not need.
};

/// The share of the cost of operation `n` that the CPU has. It is below 1 for rank filters, where the CPU
/// compares several small integers in the time of one float, and finds a large median in bit planes.
double cpu_share(const OpChain& chain, std::size_t n) {
    constexpr double share_in_bit_planes = 0.3;
    const Stencil* stencil = chain.stencil_at(n);
    if (stencil == nullptr || !stencil->is_rank()) return 1;
    const std::size_t bytes = n < chain.integer_operations() ? size_of(chain.source_type) : sizeof(float);
    const bool is_large_median =
        stencil->kind == Stencil::Kind::median && stencil->cells() > device::max_network_cells;
    return (is_large_median ? share_in_bit_planes : 1) * static_cast<double>(bytes) / sizeof(float);
}

/// The work for so many `pixels`, in images of `size` if that is known.
Workload workload_of(const Plan& plan, double pixels, Size size) {
    const OpChain& chain = plan.chain;
    Workload workload{pixels * chain.cost(), pixels * bytes_per_pixel(plan.input)};
    double current_pixels = pixels;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        double touched = current_pixels;
        if (const Resample* resample = chain.resample_at(n); resample != nullptr && area_of(size) > 0) {
            const Size after = resample->size_after(size);
            current_pixels *= area_of(after) / area_of(size);
            size = after;
            touched = resample->only_copies() ? current_pixels : std::max(touched, current_pixels);
        }
        workload.instructions += (touched - pixels) * chain.cost_at(n);
        if (chain.stencil_at(n) != nullptr) workload.stencil_instructions += touched * chain.cost_at(n);
        workload.spared_instructions += touched * chain.cost_at(n) * (1 - cpu_share(chain, n));
    }
    workload.instructions *= chain.widening;
    workload.stencil_instructions *= chain.widening;
    workload.spared_instructions *= chain.widening;
    workload.bytes_out = current_pixels * bytes_per_pixel(plan.output);
    return workload;
}

Estimate times_of(const Workload& workload, int threads, bool pinned, bool is_open) {
    const double bytes = workload.bytes_in + workload.bytes_out;
    const double staging_seconds =
        bytes / (staging_bytes_per_second * std::min(threads, threads_that_saturate_memory));
    const double gpu_compute_seconds =
        (workload.instructions - workload.stencil_instructions) / gpu_instructions_per_second +
        workload.stencil_instructions / gpu_stencil_instructions_per_second;
    return {(workload.instructions - workload.spared_instructions) / (cpu_instructions_per_second * threads),
            (is_open ? call_seconds : open_seconds) + bytes / pcie_bytes_per_second +
                (pinned ? 0 : staging_seconds) + gpu_compute_seconds};
}

}  // namespace

Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned, Size typical) {
    return times_of(workload_of(plan, pixels, typical), threads, pinned, cuda::is_default_open());
}

Estimate estimate_times(std::span<const Plan* const> plans, std::span<const Task> tasks, int threads) {
    const bool are_branches = plans.size() > 1;
    Workload total;
    bool pinned = true;
    for (std::size_t n = 0; n < tasks.size(); ++n) {
        const auto& task = tasks[n];
        const Workload workload =
            workload_of(*plans[are_branches ? n : 0], area_of(size_of(task.input)), task.whole_input());
        total.instructions += workload.instructions;
        total.stencil_instructions += workload.stencil_instructions;
        total.spared_instructions += workload.spared_instructions;
        total.bytes_in += are_branches && n > 0 ? 0 : workload.bytes_in;
        total.bytes_out += workload.bytes_out;
        pinned &= task.input.memory == Memory::pinned && task.output.memory == Memory::pinned;
    }
    // Most calls are too small even for an open GPU. They skip the question whether it is, which calls the
    // driver.
    const Estimate if_open = times_of(total, threads, pinned, /*is_open=*/true);
    return if_open.favours_gpu() ? times_of(total, threads, pinned, cuda::is_default_open()) : if_open;
}

}  // namespace pixweld
