#include "gpu/plan/costs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/numbers.hpp"
#include "core/packings.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld {
namespace {

/// Shared memory that the driver reserves for each block.
constexpr int reserved_shared_bytes = 1024;

}  // namespace

double pointwise_cost(const OpChain& chain, std::size_t begin, std::size_t end) {
    double cost = 0;
    for (std::size_t n = begin; n < end; ++n) cost += chain.cost_at(n);
    return cost;
}

double memory_cost(const OpChain& chain) {
    return tuning::plan::byte_cost *
           (bytes_per_pixel(chain.source_format()) + bytes_per_pixel(chain.target_format())) / chain.widening;
}

int table_floats(const OpChain& chain) {
    return chain.has_table() ? 256 * chain.operations[chain.table_begin].channels : 0;
}

std::optional<double> occupancy_slowdown(int shared_floats, int threads, const GpuLimits& limits) {
    const std::int64_t bytes = std::int64_t{4} * shared_floats;
    if (bytes > limits.shared_per_block) return std::nullopt;
    const auto blocks = static_cast<std::size_t>(
        count_that_fits<std::int64_t>(limits.shared_per_multiprocessor, bytes + reserved_shared_bytes));
    const double warps = static_cast<double>(blocks) * threads / device::warp_size;
    // With fewer than `enough_warps`, the time also grows with the fifth root of the shortfall.
    return tuning::plan::slowdowns[std::min(blocks, tuning::plan::slowdowns.size()) - 1] *
           std::max(1.0, std::pow(tuning::plan::enough_warps / warps, 0.2));
}

}  // namespace pixweld
