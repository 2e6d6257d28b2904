#include "plan/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/numbers.hpp"
#include "core/packings.hpp"
#include "pixweld/device/engines/area.hpp"
#include "plan/tuning.hpp"

namespace pixweld {
namespace {

constexpr int reserved_shared_bytes = 1024;  // For each block, by the driver.

}  // namespace

int FilterStage::capacity(int radius, Engine engine) const {
    if (area.kind != Area::Kind::line || radius == 0 || marches(engine)) return radius;
    return static_cast<int>(
        std::max(std::bit_ceil(static_cast<unsigned>(radius)), tuning::plan::smallest_line_capacity));
}

bool FilterStage::sorts_widely() const {
    return area.kind == Area::Kind::median && area.shape == Shape::square &&
           area.cells() > device::max_network_cells && area.radius_x <= tuning::tile::max_sorted_radius &&
           size_of(ranked) > 1 && !area.holes;
}

std::vector<FilterStage> stages_of(const Kernel& kernel) {
    const std::size_t integers = kernel.integer_operations();
    std::vector<FilterStage> stages;
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        const Operation& operation = kernel.operations[n];
        if (const auto* area = std::get_if<Area>(&operation.primitive)) {
            stages.push_back({*area, n, n + 1, operation.channels, operation.channels,
                              n < integers ? kernel.source_type : SampleType::f32});
        } else if (!stages.empty()) {
            stages.back().end = n + 1;
            stages.back().channels_after = operation.channels;
        }
    }
    return stages;
}

double pointwise_cost(const Kernel& kernel, std::size_t begin, std::size_t end) {
    double cost = 0;
    for (std::size_t n = begin; n < end; ++n) cost += kernel.cost_at(n);
    return cost;
}

double memory_cost(const Kernel& kernel) {
    return tuning::plan::byte_cost *
           (bytes_per_pixel(kernel.source_format()) + bytes_per_pixel(kernel.target_format())) /
           kernel.widening;
}

int table_floats(const Kernel& kernel) {
    return kernel.has_table() ? 256 * kernel.operations[kernel.table_begin].channels : 0;
}

std::optional<double> crowding_of(int shared_floats, int threads, const Machine& machine) {
    const std::int64_t bytes = std::int64_t{4} * shared_floats;
    if (bytes > machine.shared_per_block) return std::nullopt;
    const auto blocks = static_cast<std::size_t>(
        fitting<std::int64_t>(machine.shared_per_multiprocessor, bytes + reserved_shared_bytes));
    const double warps = static_cast<double>(blocks) * threads / device::warp_size;
    return tuning::plan::slowdowns[std::min(blocks, tuning::plan::slowdowns.size()) - 1] *
           std::max(1.0, std::pow(tuning::plan::enough_warps / warps, 0.2));
}

std::optional<Layout> direct_layout(const Kernel& kernel) {
    if (kernel.operations.size() != 1) return std::nullopt;
    const FilterStage stage = stages_of(kernel).front();
    const Area& area = stage.area;
    const double cells =
        (2 * stage.capacity_x(Engine::direct) + 1) * (2 * stage.capacity_y(Engine::direct) + 1);
    const double reads = area.kind == Area::Kind::bilateral ? 2 : area.kind == Area::Kind::median ? 16 : 1;
    return Layout{Engine::direct, kernel.source_channels * (tuning::direct::sample_cost +
                                                            tuning::direct::read_cost * reads * cells)};
}

}  // namespace pixweld
