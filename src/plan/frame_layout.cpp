// What the frame, resize and gather engines can run, and what it then costs. Sizes are not known here, so a
// resize is taken to leave the number of pixels as it is.
#include <algorithm>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "pixweld/device/engines/frame_job.hpp"
#include "plan/layout.hpp"
#include "plan/legs.hpp"

namespace pixweld {
namespace {

using device::warp_size;

constexpr int max_frame_planes = 4;
/// They are always among a launch's parameters.
constexpr std::size_t max_frame_constants = 600;
constexpr double frame_row_instructions = 16;
constexpr double instructions_per_plane = 8;

constexpr int max_resized_channels = 4;
constexpr double max_unrolled_after_resize = 250;
/// The registers of a resize's own sums leave this many to the filters before it.
constexpr int max_registers_before_resize = 120;
/// How often a row of the source is read, since the groups of rows of a result share their sources.
constexpr double resize_rereading = 2.5;
constexpr double resize_instructions_per_sample = 14;
constexpr double gather_instructions_per_sample = 40;

/// Whether floats can carry the kernel's samples, and a warp find all that its filters need.
bool suits_frames(const Kernel& kernel) {
    std::size_t constants = 0;
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        const Area* area = kernel.area_at(n);
        if (area != nullptr && area->border == Border::wrap) return false;
        constants += constants_of(kernel.operations[n].primitive).size() + (area != nullptr ? 24 : 0);
    }
    return constants <= max_frame_constants && can_march(kernel) &&
           !(is_wide(kernel.source_type) && std::ranges::max(kernel.copies) >= 0) &&
           plane_count(kernel.source_format()) <= max_frame_planes &&
           plane_count(kernel.target_format()) <= max_frame_planes;
}

bool suits_runs_of(const Kernel& kernel, int pixels) {
    return pixels % kernel.source_arrangement.column_multiple() == 0 &&
           pixels % kernel.target_arrangement.column_multiple() == 0;
}

int exchange_for(const Kernel& kernel, int pixels) {
    return std::max(
        pixels, divide_up(std::ranges::max(run_sizes(kernel.target_format(), kernel.widening, pixels)), 4));
}

/// For each pixel, beyond what whole words in a row would take.
double awkwardness(const std::vector<int>& sizes, bool stored, int pixels) {
    double instructions = 0;
    for (const int size : sizes) {
        instructions += instructions_per_plane + (size % 4 != 0 ? size : 0);
        if (stored && size > values::good_target_run_bytes) instructions += 8.0 * size;
    }
    return instructions / pixels;
}

std::optional<Layout> frame_with_pixels(const Kernel& kernel, const Kernel& leg, int pixels) {
    const bool filters = !leg.is_pointwise();
    const Footprint halo = leg.footprint();
    Layout layout{.engine = Engine::frame,
                  .width = pixels,
                  .rows = filters ? values::strip_rows_for(halo.rows) : 2,
                  .threads = filters ? warp_size : values::frame_threads,
                  .depth = filters ? 1 : 2,
                  .exchange = exchange_for(kernel, pixels)};
    const std::vector<int> source = run_sizes(kernel.source_format(), kernel.widening, pixels);
    const std::vector<int> target = run_sizes(kernel.target_format(), kernel.widening, pixels);
    const MarchLoad load = march_load(leg, pixels);
    if (!suits_runs_of(kernel, pixels) || !load.fits() ||
        pixels * kernel.widest_pixel() >
            (filters ? values::max_filtered_values : values::max_unfiltered_values) ||
        std::max(source[0], target[0]) > values::max_frame_run_bytes ||
        2 * strip_width(leg, layout) < warp_size * pixels) {
        return std::nullopt;
    }
    layout.cost = march_cost(leg, layout, frame_row_instructions + load.instructions) +
                  awkwardness(source, false, pixels) + awkwardness(target, true, pixels);
    return layout;
}

int resized_channels(const Kernel& kernel, const Legs& legs) {
    if (legs.picked > 0) return std::min(legs.picked, max_resized_channels);
    return kernel.source_channels > max_resized_channels ? max_resized_channels : legs.back.source_channels;
}

}  // namespace

std::vector<int> run_sizes(const Format& format, int widening, int pixels) {
    const Packing* packing = format.packing;
    std::vector<int> sizes(plane_count(format));
    for (int plane = 0; plane < std::ssize(sizes); ++plane) {
        sizes[plane] = packing != nullptr
                           ? pixels / packing->group * packing->group_size(plane)
                           : static_cast<int>(plane_row_size(format, plane, pixels)) / widening;
    }
    return sizes;
}

int warp_shared_floats(const Layout& layout, int chunks) {
    const int between = layout.engine == Engine::resize
                            ? chunks * (4 * warp_size / 8) * 4 * device::quads_of_eight(layout.bands)
                            : 0;
    return device::exchange_words(layout.exchange) + between;
}

int frame_shared_floats(const Kernel& kernel, const Layout& layout, int chunks) {
    return table_floats(kernel) + layout.threads / warp_size * warp_shared_floats(layout, chunks);
}

std::optional<Layout> frame_layout(const Kernel& kernel) {
    if (kernel.reshapes() || !suits_frames(kernel)) return std::nullopt;
    const Kernel leg = legs_of(kernel)->front;
    std::optional<Layout> best;
    for (const int pixels : {16, 8, 6, 4, 2, 1}) {
        // Few widths are a multiple of 6, and others would never be aligned.
        if (pixels == 6 && suits_runs_of(kernel, 8)) continue;
        const std::optional<Layout> layout = frame_with_pixels(kernel, leg, pixels);
        if (layout && (!best || layout->cost < best->cost)) best = layout;
    }
    return best;
}

std::optional<Layout> resize_layout(const Kernel& kernel, const Machine& machine) {
    constexpr int pixels = device::TapGroup::results;
    const std::optional<Legs> legs = legs_of(kernel);
    if (!legs || legs->reshapes.empty() || !suits_frames(kernel) || !suits_runs_of(kernel, pixels))
        return std::nullopt;
    const Kernel& front = legs->front;
    const Kernel& back = legs->back;

    // More channels go through in groups, which no other operation could then see together. So do those with
    // taps of their own.
    const bool in_groups = kernel.source_channels > max_resized_channels || legs->picked > 0;
    const MarchLoad before = march_load(front, pixels);
    const MarchLoad after = march_load(back, pixels);
    if (in_groups ? !front.operations.empty() || !back.operations.empty()
                  : back.source_channels > max_resized_channels ||
                        kernel.target_channels() > max_resized_channels ||
                        kernel.widest_pixel() > 2 * max_resized_channels || !before.fits() || !after.fits() ||
                        before.registers > max_registers_before_resize ||
                        std::max(front.footprint().columns, back.footprint().columns) > 2 * pixels) {
        return std::nullopt;
    }

    Layout layout{
        .engine = Engine::resize,
        .width = pixels,
        // A block holds its memory until its last warp is done, but its warps share the making of a table.
        .threads = kernel.has_table() ? values::frame_threads : warp_size,
        .bands = resized_channels(kernel, *legs),
        .depth = front.is_pointwise() && before.instructions < 100 && !in_groups ? 4 : 1,
        .exchange = in_groups ? 0 : exchange_for(kernel, pixels),
        .rounds = back.is_pointwise() && after.instructions <= max_unrolled_after_resize};
    while (4 * frame_shared_floats(kernel, layout, device::chunks_at_once) > machine.shared_per_block)
        layout.threads /= 2;
    const auto rereading = [](const Kernel& leg, double rows) {
        return 1 + static_cast<double>(leg.footprint().rows) / rows;
    };
    layout.cost =
        march_stalling * (resize_instructions_per_sample * back.source_channels * (in_groups ? 4 : 1) +
                          (resize_rereading * before.instructions * rereading(front, 9) +
                           after.instructions * rereading(back, 2)) /
                              pixels);
    return layout;
}

std::optional<Layout> gather_layout(const Kernel& kernel) {
    if (kernel.source_arrangement.packing != nullptr || kernel.target_arrangement.packing != nullptr)
        return std::nullopt;
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        if (kernel.reshape_at(n) == nullptr || !kernel.reshape_at(n)->copies()) return std::nullopt;
    }
    return Layout{.engine = Engine::gather,
                  .cost = gather_instructions_per_sample * kernel.source_channels,
                  .threads = device::sample_threads};
}

}  // namespace pixweld
