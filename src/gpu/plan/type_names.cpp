#include "gpu/plan/type_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/formats.hpp"

namespace pixweld {
namespace {

std::string capitalised(std::string name) {
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    return name;
}

std::string operation_type(const Primitive& primitive) {
    static constexpr std::array alpha_modes = {"none", "keep_transparent", "as_straight", "premultiply",
                                               "unpremultiply"};
    return match(
        primitive,
        [](const Tone& tone) {
            return fmt::format("Tone<{}, {}, {}, AlphaMode::{}>", tone.function.name, tone.count, tone.sets,
                               alpha_modes.at(static_cast<std::size_t>(tone.alpha_mode)));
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

/// The filter of `stage` as it would be without nodata. Only a bilateral filter handles nodata itself.
std::string plain_filter_type(const FilterStage& stage, const StageOptions& options) {
    const Stencil& stencil = stage.stencil;
    const std::string cells =
        fmt::format("Shape::{}, {}", shape_names.at(static_cast<std::size_t>(stencil.shape)),
                    sample_type_name(stage.ranked));
    if (options.has_compiled_weights(stencil)) {
        std::vector<int> eighths(stencil.constants.size());
        std::ranges::transform(stencil.constants, eighths.begin(),
                               [](float weight) { return static_cast<int>(8 * weight); });
        return fmt::format("Eighths<{}, {}>", stencil.radius_y > 0, fmt::join(eighths, ", "));
    }
    switch (stencil.kind) {
        case Stencil::Kind::line:
            return fmt::format("Line<{}, {}, {}>", options.radius_x(stage), options.radius_y(stage),
                               options.sliding);
        case Stencil::Kind::dense: return fmt::format("Dense<{}, {}>", stencil.radius_x, stencil.radius_y);
        case Stencil::Kind::laplacian: return "Function3x3<Laplacian, Shape::cross>";
        case Stencil::Kind::sharpen: return "Function3x3<Sharpen, Shape::cross, 1>";
        case Stencil::Kind::sobel: return "Function3x3<Sobel, Shape::square>";
        case Stencil::Kind::median:
            return fmt::format("Median<{}, {}, {}>", stencil.radius_x, cells,
                               options.large_networks && stage.has_large_network());
        case Stencil::Kind::bilateral:
            return fmt::format("Bilateral<{}, NodataPattern::{}>", stencil.radius_x,
                               std::array{"none", "pixels", "samples"}.at(
                                   static_cast<std::size_t>(stencil.nodata_pattern())));
        case Stencil::Kind::minimum:
        case Stencil::Kind::maximum: break;
    }
    return fmt::format("Extreme<{}, {}, {}, {}>", stencil.kind == Stencil::Kind::maximum, stencil.radius_x,
                       stencil.radius_y, cells);
}

std::string filter_type(const FilterStage& stage, const StageOptions& options) {
    const Stencil& stencil = stage.stencil;
    std::string plain = plain_filter_type(stage, options);
    if (!stencil.nodata_samples || stencil.kind == Stencil::Kind::bilateral) return plain;
    if (stencil.is_fixed_3x3())
        return fmt::format("ValidFunction3x3<{}, {}>", plain, !stencil.stays_below_marker);
    const double lowest_value = is_signed_integer(stage.ranked) ? -white_of(stage.ranked) - 1 : 0;
    return fmt::format("ValidRank<{}, {}>", plain,
                       stage.is_integer() && stencil.nodata_samples->value == lowest_value);
}

}  // namespace

std::string kernel_source(const std::string& type_name) {
    return fmt::format(R"(#include "pixweld/device/all.hpp"
using namespace pixweld::device;
using Kernel = {};
extern "C" __global__ void __launch_bounds__(Kernel::threads)
{}(const __grid_constant__ Kernel::Arguments arguments) {{ Kernel::run(arguments); }}
)",
                       type_name, kernel_entry_point);
}

std::string sample_type_name(SampleType type) { return capitalised(to_string(type)); }

std::string interleaved_type_name(SampleType type, int channels) {
    return fmt::format("Interleaved<{}, {}>", sample_type_name(type), channels);
}

std::string frame_type_name(SampleType type, int channels, Arrangement arrangement, int taken) {
    if (arrangement.packing != nullptr)
        return fmt::format("Packed<{}>", capitalised(std::string(arrangement.packing->name)));
    if (taken < channels)
        return fmt::format("ChannelGroup<{}, {}, {}>", sample_type_name(type), taken, channels);
    return fmt::format("Plain<{}, {}, {}>", sample_type_name(type), channels, arrangement.planar);
}

std::string_view jobs_template_name(JobStorage storage) {
    return std::array{"OneJob", "InlineJobs", "StoredJobs"}.at(static_cast<std::size_t>(storage));
}

std::string pointwise_type_name(const OpChain& chain, std::size_t begin, std::size_t end) {
    std::vector<std::string> types;
    for (std::size_t n = begin; n < end; ++n) types.push_back(operation_type(chain.operations[n].primitive));
    if (chain.has_table() && begin == 0) {
        types[chain.table_begin].insert(
            0, fmt::format("Table<{}, Chain<", chain.operations[chain.table_begin].channels));
        types[chain.table_end - 1] += ">>";
    }
    return fmt::format("Chain<{}>", fmt::join(types, ", "));
}

std::vector<std::string> stage_type_names(const OpChain& chain, const StageOptions& options) {
    std::vector<std::string> types;
    for (const FilterStage& stage : stages_of(chain)) {
        types.push_back(fmt::format("Stage<{}, {}, Border::{}, {}>", filter_type(stage, options),
                                    stage.stencil.count,
                                    border_names.at(static_cast<std::size_t>(stage.stencil.border)),
                                    pointwise_type_name(chain, stage.index + 1, stage.end)));
    }
    return types;
}

std::string staged_type_name(const StagedEngineName& engine, const OpChain& chain, JobStorage storage) {
    return fmt::format("{}<{}, {}, {}, Stages<\n    {}>,\n    {}, {}, {}<StencilJob>>", engine.name,
                       interleaved_type_name(chain.source_type, chain.source_channels), engine.widening,
                       pointwise_type_name(chain, 0, stages_of(chain).front().index),
                       fmt::join(stage_type_names(chain, engine.options), ",\n    "),
                       interleaved_type_name(chain.target_type, chain.target_channels()), engine.shape,
                       jobs_template_name(storage));
}

}  // namespace pixweld
