// The frame engine: small stencils and pointwise operations between frames of any format, such as planar or
// packed YUV. It works as the sliding-window engine does, with an ingest and an exgest that know the formats.
#include "gpu/plan/engines/frame.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "gpu/plan/constants.hpp"
#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/engines/sliding_window.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"

namespace pixweld {
namespace {

using device::warp_size;

/// The bytes that a run of so many `pixels` of a chain has in each plane of `format`.
std::vector<int> plane_run_bytes(const Format& format, int widening, int pixels) {
    const Packing* packing = format.packing;
    std::vector<int> sizes(plane_count(format));
    for (int plane = 0; plane < std::ssize(sizes); ++plane) {
        sizes[plane] = packing != nullptr
                           ? pixels / packing->group * packing->group_size(plane)
                           : static_cast<int>(plane_row_size(format, plane, pixels)) / widening;
    }
    return sizes;
}

/// The cost for each pixel of loading or storing runs of these `sizes`, beyond that of consecutive whole
/// words.
double irregular_access_cost(const std::vector<int>& sizes, bool stored, int pixels) {
    double instructions = 0;
    for (const int size : sizes) {
        instructions += tuning::frame::plane_cost + (size % 4 != 0 ? size : 0);
        if (stored && size > values::good_target_run_bytes)
            instructions += tuning::sliding_window::scattered_byte_cost * size;
    }
    return instructions / pixels;
}

/// The configuration in which each lane has a run of so many `pixels`. `segment` is the front of the chain's
/// split.
std::optional<LaunchConfig> frame_config_with(const OpChain& chain, const OpChain& segment, int pixels) {
    const bool filters = !segment.is_pointwise();
    const Footprint halo = segment.footprint();
    LaunchConfig config{.engine = &frame_engine(),
                        .width = pixels,
                        .rows = filters ? values::strip_rows_for(halo.rows) : 2,
                        .threads = filters ? warp_size : values::frame_threads,
                        .prefetch = filters ? 1 : 2,
                        .exchange_words = exchange_words_for(chain, pixels)};
    const RunSizes runs = run_sizes(chain, pixels);
    const LaneLoad load = lane_load(segment, pixels);
    if (!allows_runs_of(chain, pixels) || !load.fits() ||
        pixels * chain.widest_pixel() >
            (filters ? values::max_filtered_values : values::max_unfiltered_values) ||
        std::max(runs.source_bytes[0], runs.target_bytes[0]) > values::max_frame_run_bytes ||
        2 * strip_width(segment, config) < warp_size * pixels) {
        return std::nullopt;
    }
    config.cost = strip_cost(segment, config, tuning::frame::row_cost + load.instructions) +
                  irregular_access_cost(runs.source_bytes, /*stored=*/false, pixels) +
                  irregular_access_cost(runs.target_bytes, /*stored=*/true, pixels);
    config.max_rows =
        filters ? values::tallest_strip(halo.rows, config.cost < memory_cost(chain)) : config.rows;
    return config;
}

/// The cheapest configuration for a chain of any class.
std::optional<LaunchConfig> cheapest_frame_config(const OpChain& chain) {
    if (chain.resamples() || !fits_frame_engines(chain)) return std::nullopt;
    const OpChain segment = frame_split_of(chain)->front;
    std::optional<LaunchConfig> best;
    for (const int pixels : {16, 8, 6, 4, 2, 1}) {
        // Runs of 6 are only for formats that need them. Few widths are a multiple of 6, and no other width
        // is aligned.
        if (pixels == 6 && allows_runs_of(chain, 8)) continue;
        const std::optional<LaunchConfig> config = frame_config_with(chain, segment, pixels);
        if (config && (!best || config->cost < best->cost)) best = config;
    }
    return best;
}

class FrameEngine final : public Engine {
public:
    std::string_view name() const override { return "frame"; }

    std::string describe(const FusedKernel& kernel) const override {
        return fmt::format("frame engine, {} pixels a thread", kernel.config.width);
    }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& /*limits*/) const override {
        return class_of(chain) == ChainClass::frame ? cheapest_frame_config(chain) : std::nullopt;
    }

    std::optional<LaunchConfig> multi_output_config(const FusedKernel& kernel,
                                                    const GpuLimits& /*limits*/) const override {
        std::optional<LaunchConfig> config = cheapest_frame_config(kernel.chain);
        if (!config) return std::nullopt;
        config->threads = values::frame_threads;
        // A resize in the same launch takes so many registers that few warps fit. Each must then load more
        // rows.
        config->max_rows = std::max(config->max_rows, 4);
        return config;
    }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const auto& [chain, config] = kernel;
        const FrameSplit split = frame_split_of(chain).value();
        return fmt::format(
            "FrameEngine<{},\n    {},\n    {}, {}, FrameShape<{}, {}, {}, {}, {}, {}>, {}<FrameJob>>",
            source_type_name(chain, split), segment_type_name(split.front),
            frame_type_name(chain.target_type, chain.target_channels(), chain.target_arrangement),
            split.averages, config.width, config.threads, config.prefetch, config.exchange_words,
            variant.source_aligned, variant.target_aligned, jobs_template_name(variant.storage));
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        return split_constants(frame_split_of(kernel.chain).value());
    }

    int shared_floats(const FusedKernel& kernel) const override {
        const auto& [chain, config] = kernel;
        return table_floats(chain) +
               config.threads / warp_size * device::exchange_words(config.exchange_words);
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        const auto& [chain, config] = kernel;
        return FrameGrid{strip_width(frame_split_of(chain).value().front, config),
                         run_sizes(chain, config.width)};
    }
};

}  // namespace

bool fits_frame_engines(const OpChain& chain) {
    std::size_t constants = 0;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        const Stencil* stencil = chain.stencil_at(n);
        if (stencil != nullptr && stencil->border == Border::wrap) return false;
        // A stencil gets an allowance for its fills and for the padding of its constants.
        constants += constants_of(chain.operations[n].primitive).size() + (stencil != nullptr ? 24 : 0);
    }
    return constants <= tuning::frame::max_constants && can_slide(chain) &&
           !(is_wide(chain.source_type) && std::ranges::max(chain.copied_channels) >= 0) &&
           !chain.is_exact() && plane_count(chain.source_format()) <= tuning::frame::max_planes &&
           plane_count(chain.target_format()) <= tuning::frame::max_planes;
}

bool allows_runs_of(const OpChain& chain, int pixels) {
    return pixels % chain.source_arrangement.column_multiple() == 0 &&
           pixels % chain.target_arrangement.column_multiple() == 0;
}

RunSizes run_sizes(const OpChain& chain, int pixels) {
    return {pixels, plane_run_bytes(chain.source_format(), chain.widening, pixels),
            plane_run_bytes(chain.target_format(), chain.widening, pixels)};
}

int exchange_words_for(const OpChain& chain, int pixels) {
    return std::max(
        pixels,
        divide_up(std::ranges::max(plane_run_bytes(chain.target_format(), chain.widening, pixels)), 4));
}

std::string source_type_name(const OpChain& chain, const FrameSplit& split, int taken) {
    std::string stored =
        frame_type_name(chain.source_type, chain.source_channels, chain.source_arrangement, taken);
    if (split.interpolation == values::ChromaTaps::none) return stored;
    return fmt::format("Interpolated<{}, {}>", stored, split.interpolation == values::ChromaTaps::pair);
}

std::string segment_type_name(const OpChain& segment) {
    const std::vector<FilterStage> stages = stages_of(segment);
    return fmt::format(
        "StripPipeline<{}, Stages<{}>, {}>",
        pointwise_type_name(segment, 0, stages.empty() ? segment.operations.size() : stages[0].index),
        fmt::join(stage_type_names(segment, {.sliding = true}), ",\n    "), segment.widening);
}

std::vector<float> split_constants(const FrameSplit& split) {
    std::vector<float> constants = stage_constants(split.front, {.sliding = true});
    const std::vector<float> back = stage_constants(split.back, {.sliding = true});
    constants.insert(constants.end(), back.begin(), back.end());
    // The kernel's array has one spare element, as an array cannot be empty.
    constants.push_back(0);
    pad_constants(constants);
    return constants;
}

const Engine& frame_engine() {
    static constexpr FrameEngine engine;
    return engine;
}

}  // namespace pixweld
