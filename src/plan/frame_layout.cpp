// What the frame, resize and gather engines can run, and what it then costs. Sizes are not known here, so a
// resize is taken to leave the number of pixels as it is.
#include <algorithm>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "pixweld/device/engines/frame_job.hpp"
#include "plan/layout.hpp"
#include "plan/legs.hpp"
#include "plan/tuning.hpp"

namespace pixweld {
namespace {

using device::warp_size;

/// Whether floats can carry the kernel's samples, and a warp find all that its filters need.
bool suits_frames(const Kernel& kernel) {
    std::size_t constants = 0;
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        const Area* area = kernel.area_at(n);
        if (area != nullptr && area->border == Border::wrap) return false;
        constants += constants_of(kernel.operations[n].primitive).size() + (area != nullptr ? 24 : 0);
    }
    return constants <= tuning::frame::max_constants && can_march(kernel) &&
           !(is_wide(kernel.source_type) && std::ranges::max(kernel.copies) >= 0) && !kernel.is_exact() &&
           plane_count(kernel.source_format()) <= tuning::frame::max_planes &&
           plane_count(kernel.target_format()) <= tuning::frame::max_planes;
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
        instructions += tuning::frame::plane_cost + (size % 4 != 0 ? size : 0);
        if (stored && size > values::good_target_run_bytes)
            instructions += tuning::march::scattered_byte_cost * size;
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
    layout.cost = march_cost(leg, layout, tuning::frame::row_cost + load.instructions) +
                  awkwardness(source, false, pixels) + awkwardness(target, true, pixels);
    layout.tallest =
        filters ? values::tallest_strip(halo.rows, layout.cost < memory_cost(kernel)) : layout.rows;
    return layout;
}

/// Whether a warp can take all channels through the sums, and through what comes before and after them.
bool resizes_at_once(const Kernel& kernel, const Legs& legs) {
    constexpr int pixels = device::TapGroup::results;
    constexpr int most = tuning::resize::max_channels;
    const int summed = legs.back.source_channels - legs.picked;
    const MarchLoad before = march_load(legs.front, pixels);
    return std::max({kernel.source_channels, summed, kernel.target_channels()}) <= most &&
           kernel.widest_pixel() <= 2 * most && before.fits() && march_load(legs.back, pixels).fits() &&
           before.registers + pixels * pixels * summed <= tuning::resize::max_registers &&
           std::max(legs.front.footprint().columns, legs.back.footprint().columns) <= 2 * pixels &&
           (legs.picked == 0 || (legs.front.is_pointwise() && kernel.source_arrangement.packing == nullptr));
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

int team_shared_floats(const Kernel& kernel, const Layout& layout, int warps, bool long_sums) {
    return frame_shared_floats(kernel, in_teams(kernel, layout, warps), 0) +
           device::TeamMemory{layout.bands, warps}.floats(long_sums);
}

Layout in_teams(const Kernel& kernel, Layout layout, int warps) {
    layout.threads = warps * warp_size;
    layout.rounds = false;
    const double run_bytes = layout.width * bytes_per_pixel(kernel.source_format());
    while (layout.depth > 1 && layout.depth * run_bytes > tuning::resize::team_batch_bytes) layout.depth /= 2;
    return layout;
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

    // Else channels go through in groups, which no other operation could then see together.
    const bool in_groups = !resizes_at_once(kernel, *legs);
    if (in_groups && (!front.operations.empty() || !back.operations.empty() || !kernel.is_interleaved()))
        return std::nullopt;
    const MarchLoad before = march_load(front, pixels);
    const MarchLoad after = march_load(back, pixels);
    const int summed = back.source_channels - legs->picked;
    const bool is_light =
        front.footprint().rows == 0 && before.instructions <= tuning::resize::max_unrolled_before;
    // A row of wide pixels is as many bytes under way as several of others.
    const int depth =
        summed > tuning::resize::group_channels ? tuning::resize::depth / 2 : tuning::resize::depth;

    Layout layout{
        .engine = Engine::resize,
        .width = pixels,
        // A block holds its memory until its last warp is done, but its warps share the making of a table.
        .threads = kernel.has_table() ? values::frame_threads : warp_size,
        .bands = in_groups
                     ? std::min(legs->picked > 0 ? legs->picked : summed, tuning::resize::group_channels)
                     : summed,
        .depth = is_light && !in_groups ? depth : 1,
        .exchange = in_groups ? 0 : exchange_for(kernel, pixels),
        .rounds = back.is_pointwise() && (in_groups || legs->picked == 0) &&
                  after.instructions <= tuning::resize::max_unrolled_after};
    while (4 * frame_shared_floats(kernel, layout, device::chunks_at_once) > machine.shared_per_block)
        layout.threads /= 2;
    const auto rereading = [](const Kernel& leg, double rows) {
        return 1 + static_cast<double>(leg.footprint().rows) / rows;
    };
    layout.cost =
        tuning::march::stalling * (tuning::resize::sample_cost * back.source_channels * (in_groups ? 4 : 1) +
                                   (tuning::resize::rereading * before.instructions * rereading(front, 9) +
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
                  .cost = tuning::frame::gathered_sample_cost * kernel.source_channels,
                  .threads = device::sample_threads};
}

}  // namespace pixweld
