#include "gpu/plan/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/formats.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::cuda {
namespace {

std::string capitalised(std::string name) {
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    return name;
}

std::string sample_type(SampleType type) { return capitalised(to_string(type)); }

std::string operation_type(const Primitive& primitive) {
    static constexpr std::array weighings = {"none", "keep_transparent", "as_straight", "premultiply",
                                             "unpremultiply"};
    return match(
        primitive,
        [](const Tone& tone) {
            return fmt::format("Tone<{}, {}, {}, AlphaMode::{}>", tone.function.name, tone.count, tone.sets,
                               weighings.at(static_cast<std::size_t>(tone.alpha_mode)));
        },
        [](const Matrix& matrix) {
            return fmt::format("Matrix<{}, {}, {}>", matrix.rows, matrix.columns, matrix.premultiplied);
        },
        [](const Select& select) { return fmt::format("Select<{}>", fmt::join(select.picks, ", ")); },
        [](const Blend& blend) { return fmt::format("Blend<{}, {}>", blend.function.name, blend.count); },
        [](const Stencil& /*stencil*/) -> std::string {
            throw std::logic_error("a stencil is not pointwise");
        },
        [](const Resample& /*resample*/) -> std::string {
            throw std::logic_error("a resample is not pointwise");
        });
}

/// Of the operations from `begin` to `end`.
std::string chain_type(const OpChain& chain, std::size_t begin, std::size_t end) {
    std::vector<std::string> types;
    for (std::size_t n = begin; n < end; ++n) types.push_back(operation_type(chain.operations[n].primitive));
    if (chain.has_table() && begin == 0) {
        types[chain.table_begin].insert(
            0, fmt::format("Table<{}, Chain<", chain.operations[chain.table_begin].channels));
        types[chain.table_end - 1] += ">>";
    }
    return fmt::format("Chain<{}>", fmt::join(types, ", "));
}

std::string plain_filter_type(const FusedKernel& part, const FilterStage& stage) {
    const Stencil& stencil = stage.stencil;
    const Engine engine = part.config.engine;
    const std::string cells = fmt::format(
        "Shape::{}, {}", shape_names.at(static_cast<std::size_t>(stencil.shape)), sample_type(stage.ranked));
    if (has_known_weights(stencil, engine)) {
        std::vector<int> eighths(stencil.constants.size());
        std::ranges::transform(stencil.constants, eighths.begin(),
                               [](float weight) { return static_cast<int>(8 * weight); });
        return fmt::format("Eighths<{}, {}>", stencil.radius_y > 0, fmt::join(eighths, ", "));
    }
    switch (stencil.kind) {
        case Stencil::Kind::line:
            return fmt::format("Line<{}, {}, {}>", stage.capacity_x(engine), stage.capacity_y(engine),
                               marches(engine));
        case Stencil::Kind::dense: return fmt::format("Dense<{}, {}>", stencil.radius_x, stencil.radius_y);
        case Stencil::Kind::laplacian: return "Function3x3<Laplacian, Shape::cross>";
        case Stencil::Kind::sharpen: return "Function3x3<Sharpen, Shape::cross, 1>";
        case Stencil::Kind::sobel: return "Function3x3<Sobel, Shape::square>";
        case Stencil::Kind::median:
            return fmt::format("Median<{}, {}, {}>", stencil.radius_x, cells,
                               engine == Engine::tile && stage.sorts_widely());
        case Stencil::Kind::bilateral:
            return fmt::format("Bilateral<{}, Holes::{}>", stencil.radius_x,
                               std::array{"none", "pixels", "samples"}.at(
                                   static_cast<std::size_t>(stencil.kind_of_holes())));
        case Stencil::Kind::minimum:
        case Stencil::Kind::maximum: break;
    }
    return fmt::format("Extreme<{}, {}, {}, {}>", stencil.kind == Stencil::Kind::maximum, stencil.radius_x,
                       stencil.radius_y, cells);
}

std::string filter_type(const FusedKernel& part, const FilterStage& stage) {
    const Stencil& stencil = stage.stencil;
    std::string plain = plain_filter_type(part, stage);
    if (!stencil.holes || stencil.kind == Stencil::Kind::bilateral) return plain;
    if (stencil.is_fixed_3x3()) return fmt::format("ValidFunction3x3<{}, {}>", plain, !stencil.is_moderate);
    const double lowest_code = is_signed_integer(stage.ranked) ? -white_of(stage.ranked) - 1 : 0;
    return fmt::format("ValidRank<{}, {}>", plain, stage.is_integer() && stencil.holes->value == lowest_code);
}

std::string exact_rank_type(const OpChain& chain, std::string_view jobs) {
    const Stencil& stencil = *chain.stencil_at(0);
    const char* const kind = stencil.kind == Stencil::Kind::minimum  ? "minimum"
                             : stencil.kind == Stencil::Kind::median ? "median"
                                                                     : "maximum";
    return fmt::format(
        "ExactRank<{0}, {1}, RankKind::{2}, Rank<{3}, {4}, Shape::{5}, {0}>, Border::{6}, {7}, "
        "{8}<StencilJob>>",
        sample_type(chain.source_type), chain.source_channels * chain.widening, kind, stencil.radius_x,
        stencil.radius_y, shape_names.at(static_cast<std::size_t>(stencil.shape)),
        border_names.at(static_cast<std::size_t>(stencil.border)), stencil.holes.has_value(), jobs);
}

std::vector<std::string> stage_types(const FusedKernel& part) {
    std::vector<std::string> types;
    for (const FilterStage& stage : stages_of(part.chain)) {
        types.push_back(fmt::format("Stage<{}, {}, Border::{}, {}>", filter_type(part, stage),
                                    stage.stencil.count,
                                    border_names.at(static_cast<std::size_t>(stage.stencil.border)),
                                    chain_type(part.chain, stage.index + 1, stage.end)));
    }
    return types;
}

std::string engine_type(const FusedKernel& part, const Schedule& schedule, std::string_view jobs,
                        bool aligned) {
    const OpChain& chain = part.chain;
    const LaunchConfig& config = part.config;
    const std::string source = sample_type(chain.source_type);
    const std::string target = sample_type(chain.target_type);
    const std::string source_format = fmt::format("Interleaved<{}, {}>", source, chain.source_channels);
    const std::string target_format = fmt::format("Interleaved<{}, {}>", target, chain.target_channels());
    const auto with_stages = [&](std::string_view engine, std::string_view shape) {
        return fmt::format("{}<{}, {}, {}, Stages<\n    {}>,\n    {}, {}, {}<StencilJob>>", engine,
                           source_format,
                           config.engine == Engine::tile ? separate_bands(chain) : chain.widening,
                           chain_type(chain, 0, stages_of(chain).front().index),
                           fmt::join(stage_types(part), ",\n    "), target_format, shape, jobs);
    };
    switch (config.engine) {
        case Engine::march:
            return with_stages("SlidingWindow",
                               fmt::format("SlidingWindowShape<{}, {}, {}, {}>", config.width, config.ahead,
                                           aligned, aligned ? config.unrolled : 1));
        case Engine::tile:
            return with_stages("Tile",
                               fmt::format("TileShape<{}, {}, {}, {}, {}, {}>", config.width, config.bands,
                                           config.threads, config.run, config.stack, config.piece));
        case Engine::separable:
            return with_stages("Separable", fmt::format("SeparableShape<{}, {}, {}, {}>", config.width,
                                                        config.threads, config.run, aligned));
        case Engine::direct:
            if (chain.is_exact()) return exact_rank_type(chain, jobs);
            return fmt::format("Direct<{}, {}, {}, {}, {}, {}<StencilJob>>", source, chain.source_channels,
                               chain.widening, stage_types(part).front(), target, jobs);
        case Engine::restore:
            return fmt::format("Restore<{}, {}, {}, {}<StencilJob>>", source, chain.source_channels,
                               chain.target_channels(), jobs);
        default: break;
    }
    if (schedule.interpreted)
        return fmt::format("Interpreter<{}, {}, {}<PointwiseJob>>", source, target, jobs);
    return fmt::format(
        "PointwiseEngine<{},\n    {},\n    {}, Copies<{}>, PointwiseShape<{}, {}, {}>, {}<PointwiseJob>>",
        source_format, chain_type(chain, 0, chain.operations.size()), target_format,
        fmt::join(chain.copies, ", "), schedule.pixels_per_run, schedule.runs_per_thread, schedule.threads,
        jobs);
}

std::string jobs_type(JobStorage storage) {
    return std::array{"OneJob", "InlineJobs", "StoredJobs"}.at(static_cast<std::size_t>(storage));
}

/// Of a frame whose pixels have `channels`, of which a kernel takes `taken` at a time.
std::string frame_type(SampleType type, int channels, Arrangement arrangement, int taken) {
    if (arrangement.packing != nullptr)
        return fmt::format("Packed<{}>", capitalised(std::string(arrangement.packing->name)));
    if (taken < channels) return fmt::format("Bands<{}, {}, {}>", sample_type(type), taken, channels);
    return fmt::format("Plain<{}, {}, {}>", sample_type(type), channels, arrangement.planar);
}

std::string leg_type(const OpChain& leg) {
    const std::vector<FilterStage> stages = stages_of(leg);
    return fmt::format("StripPipeline<{}, Stages<{}>, {}>",
                       chain_type(leg, 0, stages.empty() ? leg.operations.size() : stages[0].index),
                       fmt::join(stage_types({leg, {Engine::frame}}), ",\n    "), leg.widening);
}

}  // namespace

std::string generate_source(const std::string& engine) {
    return fmt::format(R"(#include "pixweld/device/all.hpp"
using namespace pixweld::device;
using Kernel = {};
extern "C" __global__ void __launch_bounds__(Kernel::threads)
{}(const __grid_constant__ Kernel::Arguments arguments) {{ Kernel::run(arguments); }}
)",
                       engine, entry_point);
}

std::string generate_source(const FusedKernel& part, const Schedule& schedule, JobStorage storage,
                            bool aligned) {
    return generate_source(engine_type(part, schedule, jobs_type(storage), aligned));
}

std::string generate_engine(const FusedKernel& part, const FrameVariant& variant) {
    const OpChain& chain = part.chain;
    const LaunchConfig config =
        variant.team ? in_teams(chain, part.config, device::max_team_warps) : part.config;
    const int taken = channels_at_once(part);
    std::string source =
        frame_type(chain.source_type, chain.source_channels, chain.source_arrangement, taken);
    const std::string target =
        frame_type(chain.target_type, chain.target_channels(), chain.target_arrangement, taken);
    const std::string jobs = jobs_type(variant.storage);
    if (config.engine == Engine::gather)
        return fmt::format("Gather<{}, {}, {}, {}<GatherJob>>", source, transposes(chain), target, jobs);

    const FrameSplit split = frame_split_of(chain).value();
    if (split.interpolation != values::ChromaTaps::none)
        source = fmt::format("Interpolated<{}, {}>", source, split.interpolation == values::ChromaTaps::pair);
    const std::string rest =
        fmt::format("{}, {}, {}", config.exchange, variant.source_aligned, variant.target_aligned);
    if (config.engine == Engine::frame) {
        return fmt::format("FrameEngine<{},\n    {},\n    {}, {}, FrameShape<{}, {}, {}, {}>, {}<FrameJob>>",
                           source, leg_type(split.front), target, split.averages, config.width,
                           config.threads, config.depth, rest, jobs);
    }
    static constexpr std::array reaches = {"one_pass", "passes", "long_sums"};
    const std::string facts =
        fmt::format("TapFacts<{}, {}, {}, {}, {}>", split.copies, split.sparse, split.finite,
                    split.signed_zeros, in_groups(part) ? 0 : split.picked);
    const std::string shape =
        fmt::format("ResizeShape<{}, {}, {}, {}, {}, Reach::{}>", config.threads, variant.team, config.depth,
                    config.rounds, rest, reaches.at(static_cast<std::size_t>(variant.reach)));
    return fmt::format("Resize<{},\n    {}, {},\n    {},\n    {}, {}, {}, {}<ResizeJob>>", source,
                       leg_type(split.front), facts, leg_type(split.back), target, split.averages, shape,
                       jobs);
}

}  // namespace pixweld::cuda
