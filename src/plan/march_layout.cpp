// What the march engine can hold in registers, and what it then costs.
#include <algorithm>

#include "pixweld/device/engines/area.hpp"
#include "plan/layout.hpp"
#include "plan/tuning.hpp"

namespace pixweld {
namespace {

using device::warp_size;

std::optional<Layout> with_pixels(const Kernel& kernel, int pixels) {
    Layout layout{.engine = Engine::march,
                  .width = pixels,
                  .rows = values::strip_rows_for(kernel.footprint().rows),
                  .threads = warp_size,
                  .ahead = values::rows_ahead};
    const std::size_t source_run = pixels * kernel.source_pixel_size();
    const std::size_t target_run = pixels * kernel.target_pixel_size();
    const MarchLoad load = march_load(kernel, pixels);
    if (pixels * kernel.source_channels > values::max_values_per_lane ||
        pixels * kernel.widest_pixel() > tuning::march::max_values ||
        source_run > values::max_source_run_bytes || source_run % 4 != 0 || target_run % 4 != 0 ||
        (kernel.integer_operations() > 0 && pixels % 2 != 0) ||
        2 * strip_width(kernel, layout) < warp_size * pixels || !load.fits(tuning::march::max_registers)) {
        return std::nullopt;
    }
    layout.cost = march_cost(kernel, layout, tuning::march::row_cost + load.instructions);
    if (target_run > values::good_target_run_bytes)
        layout.cost += tuning::march::scattered_byte_cost * static_cast<double>(kernel.target_pixel_size());
    layout.tallest = values::tallest_strip(kernel.footprint().rows, layout.cost < memory_cost(kernel));
    // Two stages that keep rows of floats would then have too few registers.
    const auto keeps_floats = [](const FilterStage& stage) {
        return !stage.is_integer() && stage.area.radius_y > 0;
    };
    if (load.instructions <= tuning::march::max_unrolled_instructions &&
        std::ranges::count_if(stages_of(kernel), keeps_floats) <= 1)
        layout.unrolled = 2;
    return layout;
}

}  // namespace

bool MarchLoad::fits(int most_registers) const {
    return registers <= most_registers &&
           tuning::march::row_cost + instructions <= tuning::march::max_instructions;
}

bool can_march(const Kernel& kernel) {
    return std::ranges::none_of(stages_of(kernel), [](const FilterStage& stage) {
        const Area& area = stage.area;
        return area.kind == Area::Kind::bilateral ||
               std::max(area.radius_x, area.radius_y) > values::max_march_radius;
    });
}

MarchLoad march_load(const Kernel& kernel, int pixels) {
    const std::vector<FilterStage> stages = stages_of(kernel);
    const std::size_t first_filter = stages.empty() ? kernel.operations.size() : stages[0].index;
    double instructions = pixels * (2.0 * kernel.source_channels + kernel.target_channels() +
                                    pointwise_cost(kernel, 0, first_filter));
    int registers = 0;
    int working = 0;
    for (const FilterStage& stage : stages) {
        const Area& area = stage.area;
        const int length = stage.is_integer() ? pixels / 2 : pixels;
        const int height = 2 * area.radius_y + 1;
        const int halo =
            2 * area.radius_x * kernel.widening * (area.cells() == 5 && area.radius_y == 1 ? 1 : height);
        // A chroma filter keeps half of the chroma's columns, and only the newer rows of luma.
        const int kept = (height - 1) * length * stage.channels / (area.fixed ? 2 : 1);
        instructions += length * kernel.cost_at(stage.index) +
                        tuning::march::shuffle_cost * halo * area.count +
                        pixels * pointwise_cost(kernel, stage.index + 1, stage.end);
        registers += kept;
        working = std::max(working, 2 * length * stage.channels + halo +
                                        (area.kind == Area::Kind::median ? height * length : 0));
        if (area.kind != Area::Kind::line) instructions += kept;
    }
    return {instructions, registers + working};
}

double march_cost(const Kernel& kernel, const Layout& layout, double instructions) {
    const auto halo_rows = static_cast<double>(kernel.footprint().rows);
    return tuning::march::stalling * instructions * warp_size / strip_width(kernel, layout) *
           (1 + halo_rows / layout.rows);
}

int strip_width(const Kernel& kernel, const Layout& layout) {
    return values::strip_columns(static_cast<int>(kernel.footprint().columns) * kernel.widening,
                                 layout.width);
}

int march_shared_floats(const Kernel& kernel, const Layout& layout) {
    return table_floats(kernel) + values::march_words(layout.width, layout.ahead,
                                                      static_cast<int>(kernel.source_pixel_size()),
                                                      static_cast<int>(kernel.target_pixel_size()));
}

std::optional<Layout> march_layout(const Kernel& kernel) {
    if (!can_march(kernel)) return std::nullopt;
    std::optional<Layout> best;
    for (int pixels = values::max_values_per_lane; pixels > 0; pixels /= 2) {
        const std::optional<Layout> layout = with_pixels(kernel, pixels);
        if (layout && (!best || layout->cost < best->cost)) best = layout;
    }
    return best;
}

}  // namespace pixweld
