#include "gpu/plan/launch_config.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/numbers.hpp"
#include "core/packings.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld {
namespace {

constexpr int reserved_shared_bytes = 1024;  // For each block, by the driver.

}  // namespace

int FilterStage::capacity(int radius, Engine engine) const {
    if (stencil.kind != Stencil::Kind::line || radius == 0 || marches(engine)) return radius;
    return static_cast<int>(
        std::max(std::bit_ceil(static_cast<unsigned>(radius)), tuning::plan::smallest_line_capacity));
}

bool FilterStage::sorts_widely() const {
    return stencil.kind == Stencil::Kind::median && stencil.shape == Shape::square &&
           stencil.cells() > device::max_network_cells &&
           stencil.radius_x <= tuning::tile::max_sorted_radius && size_of(ranked) > 1 && !stencil.holes;
}

std::vector<FilterStage> stages_of(const OpChain& chain) {
    const std::size_t integers = chain.integer_operations();
    std::vector<FilterStage> stages;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        const Operation& operation = chain.operations[n];
        if (const auto* stencil = std::get_if<Stencil>(&operation.primitive)) {
            stages.push_back({*stencil, n, n + 1, operation.channels, operation.channels,
                              n < integers ? chain.source_type : SampleType::f32});
        } else if (!stages.empty()) {
            stages.back().end = n + 1;
            stages.back().channels_after = operation.channels;
        }
    }
    return stages;
}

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

std::optional<double> crowding_of(int shared_floats, int threads, const GpuLimits& limits) {
    const std::int64_t bytes = std::int64_t{4} * shared_floats;
    if (bytes > limits.shared_per_block) return std::nullopt;
    const auto blocks = static_cast<std::size_t>(
        fitting<std::int64_t>(limits.shared_per_multiprocessor, bytes + reserved_shared_bytes));
    const double warps = static_cast<double>(blocks) * threads / device::warp_size;
    return tuning::plan::slowdowns[std::min(blocks, tuning::plan::slowdowns.size()) - 1] *
           std::max(1.0, std::pow(tuning::plan::enough_warps / warps, 0.2));
}

std::optional<LaunchConfig> direct_layout(const OpChain& chain) {
    if (chain.operations.size() != 1) return std::nullopt;
    const FilterStage stage = stages_of(chain).front();
    const Stencil& stencil = stage.stencil;
    const double cells =
        (2 * stage.capacity_x(Engine::direct) + 1) * (2 * stage.capacity_y(Engine::direct) + 1);
    const double reads = stencil.kind == Stencil::Kind::bilateral ? 2
                         : stencil.kind == Stencil::Kind::median  ? 16
                                                                  : 1;
    return LaunchConfig{Engine::direct, chain.source_channels * (tuning::direct::sample_cost +
                                                                 tuning::direct::read_cost * reads * cells)};
}

}  // namespace pixweld
