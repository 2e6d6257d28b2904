// What the frame, resize and gather engines can run, and what it then costs. Sizes are not known here, so a
// resize is taken to leave the number of pixels as it is.
#include <algorithm>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "gpu/plan/frame_split.hpp"
#include "gpu/plan/launch_config.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld {
namespace {

using device::warp_size;

/// Whether floats can carry the kernel's samples, and a warp find all that its filters need.
bool suits_frames(const OpChain& chain) {
    std::size_t constants = 0;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        const Stencil* stencil = chain.stencil_at(n);
        if (stencil != nullptr && stencil->border == Border::wrap) return false;
        constants += constants_of(chain.operations[n].primitive).size() + (stencil != nullptr ? 24 : 0);
    }
    return constants <= tuning::frame::max_constants && can_march(chain) &&
           !(is_wide(chain.source_type) && std::ranges::max(chain.copies) >= 0) && !chain.is_exact() &&
           plane_count(chain.source_format()) <= tuning::frame::max_planes &&
           plane_count(chain.target_format()) <= tuning::frame::max_planes;
}

bool suits_runs_of(const OpChain& chain, int pixels) {
    return pixels % chain.source_arrangement.column_multiple() == 0 &&
           pixels % chain.target_arrangement.column_multiple() == 0;
}

int exchange_for(const OpChain& chain, int pixels) {
    return std::max(pixels,
                    divide_up(std::ranges::max(run_sizes(chain.target_format(), chain.widening, pixels)), 4));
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

std::optional<LaunchConfig> frame_with_pixels(const OpChain& chain, const OpChain& leg, int pixels) {
    const bool filters = !leg.is_pointwise();
    const Footprint halo = leg.footprint();
    LaunchConfig config{.engine = Engine::frame,
                        .width = pixels,
                        .rows = filters ? values::strip_rows_for(halo.rows) : 2,
                        .threads = filters ? warp_size : values::frame_threads,
                        .depth = filters ? 1 : 2,
                        .exchange = exchange_for(chain, pixels)};
    const std::vector<int> source = run_sizes(chain.source_format(), chain.widening, pixels);
    const std::vector<int> target = run_sizes(chain.target_format(), chain.widening, pixels);
    const MarchLoad load = march_load(leg, pixels);
    if (!suits_runs_of(chain, pixels) || !load.fits() ||
        pixels * chain.widest_pixel() >
            (filters ? values::max_filtered_values : values::max_unfiltered_values) ||
        std::max(source[0], target[0]) > values::max_frame_run_bytes ||
        2 * strip_width(leg, config) < warp_size * pixels) {
        return std::nullopt;
    }
    config.cost = march_cost(leg, config, tuning::frame::row_cost + load.instructions) +
                  awkwardness(source, false, pixels) + awkwardness(target, true, pixels);
    config.tallest =
        filters ? values::tallest_strip(halo.rows, config.cost < memory_cost(chain)) : config.rows;
    return config;
}

/// Whether a warp can take all channels through the sums, and through what comes before and after them.
bool resizes_at_once(const OpChain& chain, const FrameSplit& split) {
    constexpr int pixels = device::TapGroup::results;
    constexpr int most = tuning::resize::max_channels;
    const int summed = split.back.source_channels - split.picked;
    const MarchLoad before = march_load(split.front, pixels);
    return std::max({chain.source_channels, summed, chain.target_channels()}) <= most &&
           chain.widest_pixel() <= 2 * most && before.fits() && march_load(split.back, pixels).fits() &&
           before.registers + pixels * pixels * summed <= tuning::resize::max_registers &&
           std::max(split.front.footprint().columns, split.back.footprint().columns) <= 2 * pixels &&
           (split.picked == 0 || (split.front.is_pointwise() && chain.source_arrangement.packing == nullptr));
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

int warp_shared_floats(const LaunchConfig& config, int chunks) {
    const int between = config.engine == Engine::resize
                            ? chunks * (4 * warp_size / 8) * 4 * device::quads_of_eight(config.bands)
                            : 0;
    return device::exchange_words(config.exchange) + between;
}

int frame_shared_floats(const OpChain& chain, const LaunchConfig& config, int chunks) {
    return table_floats(chain) + config.threads / warp_size * warp_shared_floats(config, chunks);
}

int team_shared_floats(const OpChain& chain, const LaunchConfig& config, int warps, bool long_sums) {
    return frame_shared_floats(chain, in_teams(chain, config, warps), 0) +
           device::TeamMemory{config.bands, warps}.floats(long_sums);
}

LaunchConfig in_teams(const OpChain& chain, LaunchConfig config, int warps) {
    config.threads = warps * warp_size;
    config.rounds = false;
    const double run_bytes = config.width * bytes_per_pixel(chain.source_format());
    while (config.depth > 1 && config.depth * run_bytes > tuning::resize::team_batch_bytes) config.depth /= 2;
    return config;
}

std::optional<LaunchConfig> frame_layout(const OpChain& chain) {
    if (chain.resamples() || !suits_frames(chain)) return std::nullopt;
    const OpChain leg = frame_split_of(chain)->front;
    std::optional<LaunchConfig> best;
    for (const int pixels : {16, 8, 6, 4, 2, 1}) {
        // Few widths are a multiple of 6, and others would never be aligned.
        if (pixels == 6 && suits_runs_of(chain, 8)) continue;
        const std::optional<LaunchConfig> config = frame_with_pixels(chain, leg, pixels);
        if (config && (!best || config->cost < best->cost)) best = config;
    }
    return best;
}

std::optional<LaunchConfig> resize_layout(const OpChain& chain, const GpuLimits& limits) {
    constexpr int pixels = device::TapGroup::results;
    const std::optional<FrameSplit> split = frame_split_of(chain);
    if (!split || split->resamples.empty() || !suits_frames(chain) || !suits_runs_of(chain, pixels))
        return std::nullopt;
    const OpChain& front = split->front;
    const OpChain& back = split->back;

    // Else channels go through in groups, which no other operation could then see together.
    const bool in_groups = !resizes_at_once(chain, *split);
    if (in_groups && (!front.operations.empty() || !back.operations.empty() || !chain.is_interleaved()))
        return std::nullopt;
    const MarchLoad before = march_load(front, pixels);
    const MarchLoad after = march_load(back, pixels);
    const int summed = back.source_channels - split->picked;
    const bool is_light =
        front.footprint().rows == 0 && before.instructions <= tuning::resize::max_unrolled_before;
    // A row of wide pixels is as many bytes under way as several of others.
    const int depth =
        summed > tuning::resize::group_channels ? tuning::resize::depth / 2 : tuning::resize::depth;

    LaunchConfig config{
        .engine = Engine::resize,
        .width = pixels,
        // A block holds its memory until its last warp is done, but its warps share the making of a table.
        .threads = chain.has_table() ? values::frame_threads : warp_size,
        .bands = in_groups
                     ? std::min(split->picked > 0 ? split->picked : summed, tuning::resize::group_channels)
                     : summed,
        .depth = is_light && !in_groups ? depth : 1,
        .exchange = in_groups ? 0 : exchange_for(chain, pixels),
        .rounds = back.is_pointwise() && (in_groups || split->picked == 0) &&
                  after.instructions <= tuning::resize::max_unrolled_after};
    while (4 * frame_shared_floats(chain, config, device::chunks_at_once) > limits.shared_per_block)
        config.threads /= 2;
    const auto rereading = [](const OpChain& leg, double rows) {
        return 1 + static_cast<double>(leg.footprint().rows) / rows;
    };
    config.cost =
        tuning::march::stalling * (tuning::resize::sample_cost * back.source_channels * (in_groups ? 4 : 1) +
                                   (tuning::resize::rereading * before.instructions * rereading(front, 9) +
                                    after.instructions * rereading(back, 2)) /
                                       pixels);
    return config;
}

std::optional<LaunchConfig> gather_layout(const OpChain& chain) {
    if (chain.source_arrangement.packing != nullptr || chain.target_arrangement.packing != nullptr)
        return std::nullopt;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        if (chain.resample_at(n) == nullptr || !chain.resample_at(n)->copies()) return std::nullopt;
    }
    return LaunchConfig{.engine = Engine::gather,
                        .cost = tuning::frame::gathered_sample_cost * chain.source_channels,
                        .threads = device::sample_threads};
}

}  // namespace pixweld
