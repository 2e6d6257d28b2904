#include "cuda/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/formats.hpp"
#include "pixweld/device/engines/area.hpp"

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
    return std::visit(
        Overloaded{
            [](const Tone& tone) {
                return fmt::format("Tone<{}, {}, {}, Weighing::{}>", tone.function.name, tone.count,
                                   tone.sets, weighings.at(static_cast<std::size_t>(tone.weighing)));
            },
            [](const Matrix& matrix) {
                return fmt::format("Matrix<{}, {}, {}>", matrix.rows, matrix.columns, matrix.premultiplied);
            },
            [](const Select& select) { return fmt::format("Select<{}>", fmt::join(select.picks, ", ")); },
            [](const Blend& blend) { return fmt::format("Blend<{}, {}>", blend.function.name, blend.count); },
            [](const auto& /*other*/) -> std::string { throw std::logic_error("it is not pointwise"); }},
        primitive);
}

/// Of the operations from `begin` to `end`.
std::string chain_type(const Kernel& kernel, std::size_t begin, std::size_t end) {
    std::vector<std::string> types;
    for (std::size_t n = begin; n < end; ++n) types.push_back(operation_type(kernel.operations[n].primitive));
    if (kernel.has_table() && begin == 0) {
        types[kernel.table_begin].insert(
            0, fmt::format("Table<{}, Chain<", kernel.operations[kernel.table_begin].channels));
        types[kernel.table_end - 1] += ">>";
    }
    return fmt::format("Chain<{}>", fmt::join(types, ", "));
}

std::string plain_filter_type(const Part& part, const FilterStage& stage) {
    const Area& area = stage.area;
    const Engine engine = part.layout.engine;
    const std::string cells = fmt::format(
        "Shape::{}, {}", shape_names.at(static_cast<std::size_t>(area.shape)), sample_type(stage.ranked));
    if (has_known_weights(area, engine)) {
        std::vector<int> eighths(area.constants.size());
        std::ranges::transform(area.constants, eighths.begin(),
                               [](float weight) { return static_cast<int>(8 * weight); });
        return fmt::format("Eighths<{}, {}>", area.radius_y > 0, fmt::join(eighths, ", "));
    }
    switch (area.kind) {
        case Area::Kind::line:
            return fmt::format("Line<{}, {}, {}>", stage.capacity_x(engine), stage.capacity_y(engine),
                               marches(engine));
        case Area::Kind::dense: return fmt::format("Dense<{}, {}>", area.radius_x, area.radius_y);
        case Area::Kind::laplacian: return "Stencil<Laplacian, Shape::cross>";
        case Area::Kind::sharpen: return "Stencil<Sharpen, Shape::cross, 1>";
        case Area::Kind::sobel: return "Stencil<Sobel, Shape::square>";
        case Area::Kind::median:
            return fmt::format("Median<{}, {}, {}>", area.radius_x, cells,
                               engine == Engine::tile && stage.sorts_widely());
        case Area::Kind::bilateral:
            return fmt::format(
                "Bilateral<{}, Holes::{}>", area.radius_x,
                std::array{"none", "pixels", "samples"}.at(static_cast<std::size_t>(area.kind_of_holes())));
        case Area::Kind::minimum:
        case Area::Kind::maximum: break;
    }
    return fmt::format("Extreme<{}, {}, {}, {}>", area.kind == Area::Kind::maximum, area.radius_x,
                       area.radius_y, cells);
}

std::string filter_type(const Part& part, const FilterStage& stage) {
    const Area& area = stage.area;
    std::string plain = plain_filter_type(part, stage);
    if (!area.holes || area.kind == Area::Kind::bilateral) return plain;
    if (area.is_stencil()) return fmt::format("ValidStencil<{}, {}>", plain, !area.is_moderate);
    const double lowest_code = is_signed_integer(stage.ranked) ? -white_of(stage.ranked) - 1 : 0;
    return fmt::format("ValidRank<{}, {}>", plain, stage.is_integer() && area.holes->value == lowest_code);
}

std::string exact_rank_type(const Kernel& kernel, std::string_view jobs) {
    const Area& area = *kernel.area_at(0);
    const char* const kind = area.kind == Area::Kind::minimum  ? "minimum"
                             : area.kind == Area::Kind::median ? "median"
                                                               : "maximum";
    return fmt::format(
        "ExactRank<{0}, {1}, RankKind::{2}, Rank<{3}, {4}, Shape::{5}, {0}>, Border::{6}, {7}, {8}<AreaJob>>",
        sample_type(kernel.source_type), kernel.source_channels * kernel.widening, kind, area.radius_x,
        area.radius_y, shape_names.at(static_cast<std::size_t>(area.shape)),
        border_names.at(static_cast<std::size_t>(area.border)), area.holes.has_value(), jobs);
}

std::vector<std::string> stage_types(const Part& part) {
    std::vector<std::string> types;
    for (const FilterStage& stage : stages_of(part.kernel)) {
        types.push_back(fmt::format("Stage<{}, {}, Border::{}, {}>", filter_type(part, stage),
                                    stage.area.count,
                                    border_names.at(static_cast<std::size_t>(stage.area.border)),
                                    chain_type(part.kernel, stage.index + 1, stage.end)));
    }
    return types;
}

std::string engine_type(const Part& part, const Schedule& schedule, std::string_view jobs, bool aligned) {
    const Kernel& kernel = part.kernel;
    const Layout& layout = part.layout;
    const std::string source = sample_type(kernel.source_type);
    const std::string target = sample_type(kernel.target_type);
    const std::string source_format = fmt::format("Interleaved<{}, {}>", source, kernel.source_channels);
    const std::string target_format = fmt::format("Interleaved<{}, {}>", target, kernel.target_channels());
    const auto with_stages = [&](std::string_view engine, std::string_view shape) {
        return fmt::format("{}<{}, {}, {}, Stages<\n    {}>,\n    {}, {}, {}<AreaJob>>", engine,
                           source_format,
                           layout.engine == Engine::tile ? separate_bands(kernel) : kernel.widening,
                           chain_type(kernel, 0, stages_of(kernel).front().index),
                           fmt::join(stage_types(part), ",\n    "), target_format, shape, jobs);
    };
    switch (layout.engine) {
        case Engine::march:
            return with_stages("March", fmt::format("MarchShape<{}, {}, {}, {}>", layout.width, layout.ahead,
                                                    aligned, aligned ? layout.unrolled : 1));
        case Engine::tile:
            return with_stages("Tile",
                               fmt::format("TileShape<{}, {}, {}, {}, {}, {}>", layout.width, layout.bands,
                                           layout.threads, layout.run, layout.stack, layout.piece));
        case Engine::separable:
            return with_stages("Separable", fmt::format("SeparableShape<{}, {}, {}, {}>", layout.width,
                                                        layout.threads, layout.run, aligned));
        case Engine::direct:
            if (kernel.is_exact()) return exact_rank_type(kernel, jobs);
            return fmt::format("Direct<{}, {}, {}, {}, {}, {}<AreaJob>>", source, kernel.source_channels,
                               kernel.widening, stage_types(part).front(), target, jobs);
        case Engine::restore:
            return fmt::format("Restore<{}, {}, {}, {}<AreaJob>>", source, kernel.source_channels,
                               kernel.target_channels(), jobs);
        default: break;
    }
    if (schedule.interpreted) return fmt::format("Interpreter<{}, {}, {}<StreamJob>>", source, target, jobs);
    return fmt::format("Stream<{},\n    {},\n    {}, Copies<{}>, StreamShape<{}, {}, {}>, {}<StreamJob>>",
                       source_format, chain_type(kernel, 0, kernel.operations.size()), target_format,
                       fmt::join(kernel.copies, ", "), schedule.pixels_per_run, schedule.runs_per_thread,
                       schedule.threads, jobs);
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

std::string leg_type(const Kernel& leg) {
    const std::vector<FilterStage> stages = stages_of(leg);
    return fmt::format("Leg<{}, Stages<{}>, {}>",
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

std::string generate_source(const Part& part, const Schedule& schedule, JobStorage storage, bool aligned) {
    return generate_source(engine_type(part, schedule, jobs_type(storage), aligned));
}

std::string generate_engine(const Part& part, const FrameVariant& variant) {
    const Kernel& kernel = part.kernel;
    const Layout layout = variant.team ? in_teams(kernel, part.layout, device::max_team_warps) : part.layout;
    const int taken = channels_at_once(part);
    std::string source =
        frame_type(kernel.source_type, kernel.source_channels, kernel.source_arrangement, taken);
    const std::string target =
        frame_type(kernel.target_type, kernel.target_channels(), kernel.target_arrangement, taken);
    const std::string jobs = jobs_type(variant.storage);
    if (layout.engine == Engine::gather)
        return fmt::format("Gather<{}, {}, {}, {}<GatherJob>>", source, transposes(kernel), target, jobs);

    const Legs legs = legs_of(kernel).value();
    if (legs.interpolation != values::ChromaTaps::none)
        source = fmt::format("Interpolated<{}, {}>", source, legs.interpolation == values::ChromaTaps::pair);
    const std::string rest =
        fmt::format("{}, {}, {}", layout.exchange, variant.source_aligned, variant.target_aligned);
    if (layout.engine == Engine::frame) {
        return fmt::format("FrameMarch<{},\n    {},\n    {}, {}, FrameShape<{}, {}, {}, {}>, {}<FrameJob>>",
                           source, leg_type(legs.front), target, legs.averages, layout.width, layout.threads,
                           layout.depth, rest, jobs);
    }
    static constexpr std::array reaches = {"one_pass", "passes", "long_sums"};
    const std::string facts = fmt::format("TapFacts<{}, {}, {}, {}, {}>", legs.copies, legs.sparse,
                                          legs.finite, legs.signed_zeros, in_groups(part) ? 0 : legs.picked);
    const std::string shape =
        fmt::format("ResizeShape<{}, {}, {}, {}, {}, Reach::{}>", layout.threads, variant.team, layout.depth,
                    layout.rounds, rest, reaches.at(static_cast<std::size_t>(variant.reach)));
    return fmt::format("Resize<{},\n    {}, {},\n    {},\n    {}, {}, {}, {}<ResizeJob>>", source,
                       leg_type(legs.front), facts, leg_type(legs.back), target, legs.averages, shape, jobs);
}

}  // namespace pixweld::cuda
