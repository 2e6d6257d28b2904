// The pointwise engine: pointwise operations between interleaved images, with each thread's pixels in
// registers. A chain that is too long or too wide for that runs in an interpreter, which keeps its pixels in
// shared memory.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "gpu/plan/costs.hpp"
#include "gpu/plan/engines/list.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"
#include "pixweld/device/jobs/program.hpp"
#include "pixweld/device/values/sliding_window.hpp"

namespace pixweld {
namespace {

/// This many constants fit beside a full batch of jobs in the 4 KB of parameters that every driver allows.
constexpr std::size_t max_inline_constants =
    (4096 - sizeof(device::InlineJobs<device::PointwiseJob>)) / sizeof(float) - 2;

bool fits_in_registers(const OpChain& chain) {
    std::size_t constants = 0;
    int instructions = 0;
    for (const Operation& operation : chain.operations) {
        constants += constants_of(operation.primitive).size();
        instructions += cost_of(operation.primitive);
    }
    return chain.widest_pixel() <= tuning::pointwise::max_channels &&
           chain.operations.size() <= tuning::pointwise::max_operations &&
           constants <= max_inline_constants && instructions <= tuning::pointwise::max_instructions;
}

/// A run grows until the larger of the two formats moves in 16-byte accesses and the smaller in whole words,
/// or until it reaches a limit.
int pixels_per_run(const OpChain& chain) {
    const std::size_t larger = std::max(chain.source_pixel_size(), chain.target_pixel_size());
    const std::size_t smaller = std::min(chain.source_pixel_size(), chain.target_pixel_size());
    int pixels = 1;
    while ((pixels * larger % 16 != 0 || pixels * smaller % 4 != 0) &&
           2 * chain.source_pixel_size() * pixels <= tuning::pointwise::max_source_run_bytes &&
           2 * chain.target_pixel_size() * pixels <= values::good_target_run_bytes &&
           4 * chain.cost() * pixels <= tuning::pointwise::max_instructions) {
        pixels *= 2;
    }
    return pixels;
}

int runs_per_thread(const OpChain& chain) {
    const int pixels = pixels_per_run(chain);
    const std::size_t run_bytes = pixels * (chain.source_pixel_size() + chain.target_pixel_size());
    int runs = 1;
    // The code holds a copy of the chain for each run, and one more for runs at the ends of rows.
    while (runs < tuning::pointwise::max_runs_per_thread &&
           runs * run_bytes < tuning::pointwise::bytes_per_thread &&
           (2 * runs + 1) * chain.cost() * pixels <= tuning::pointwise::max_instructions) {
        runs *= 2;
    }
    return runs;
}

device::Instruction instruction_for(const Operation& operation, int first_constant) {
    using device::Instruction;
    const int channels = operation.channels;
    return match(
        operation.primitive,
        [&](const Tone& tone) -> Instruction {
            return {Instruction::tone, tone.function.index, tone.alpha_mode, channels,
                    tone.count,        tone.stride(),       first_constant};
        },
        [&](const Matrix& matrix) -> Instruction {
            const AlphaMode alpha_mode = matrix.premultiplied ? AlphaMode::as_straight : AlphaMode::none;
            return {Instruction::matrix, 0, alpha_mode, channels, matrix.rows, matrix.columns + 1,
                    first_constant};
        },
        [&](const Select& /*select*/) -> Instruction {
            return {Instruction::select, 0, AlphaMode::none, channels, 0, 0, first_constant};
        },
        [&](const Blend& blend) -> Instruction {
            return {Instruction::blending, blend.function.index, AlphaMode::none, channels, blend.count, 0,
                    first_constant};
        },
        [](const Stencil& /*stencil*/) -> Instruction {
            throw std::logic_error("a stencil is not pointwise");
        },
        [](const Resample& /*resample*/) -> Instruction {
            throw std::logic_error("a resample is not pointwise");
        });
}

/// A chain as the interpreter reads it.
struct Bytecode {
    std::vector<float> constants;
    std::vector<device::Instruction> instructions;
};

Bytecode bytecode_of(const OpChain& chain) {
    Bytecode code;
    const auto append = [&code](const auto& numbers) {
        code.constants.insert(code.constants.end(), numbers.begin(), numbers.end());
    };
    append(chain.copied_channels);
    for (const Operation& operation : chain.operations) {
        code.instructions.push_back(instruction_for(operation, static_cast<int>(code.constants.size())));
        append(constants_of(operation.primitive));
        if (const auto* select = std::get_if<Select>(&operation.primitive)) append(select->picks);
    }
    return code;
}

class PointwiseEngine final : public Engine {
public:
    std::string_view name() const override { return "pointwise"; }

    std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                const GpuLimits& /*limits*/) const override {
        if (class_of(chain) != ChainClass::pointwise) return std::nullopt;
        return LaunchConfig{
            .engine = this,
            .cost = chain.cost(),
            .threads = fits_in_registers(chain) ? tuning::pointwise::threads : device::Program::threads};
    }

    std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const override {
        const auto& [chain, config] = kernel;
        const std::string_view jobs = jobs_template_name(variant.storage);
        if (!fits_in_registers(chain)) {
            return fmt::format("Interpreter<{}, {}, {}<PointwiseJob>>", sample_type_name(chain.source_type),
                               sample_type_name(chain.target_type), jobs);
        }
        return fmt::format(
            "PointwiseEngine<{},\n    {},\n    {}, Copies<{}>, PointwiseShape<{}, {}, {}>, {}<PointwiseJob>>",
            interleaved_type_name(chain.source_type, chain.source_channels),
            pointwise_type_name(chain, 0, chain.operations.size()),
            interleaved_type_name(chain.target_type, chain.target_channels()),
            fmt::join(chain.copied_channels, ", "), pixels_per_run(chain), runs_per_thread(chain),
            config.threads, jobs);
    }

    std::vector<float> constants(const FusedKernel& kernel) const override {
        if (!fits_in_registers(kernel.chain)) return bytecode_of(kernel.chain).constants;
        std::vector<float> all;
        for (const Operation& operation : kernel.chain.operations) {
            const std::vector<float> own = constants_of(operation.primitive);
            all.insert(all.end(), own.begin(), own.end());
        }
        return all;
    }

    int shared_floats(const FusedKernel& kernel) const override {
        static_assert(device::Program::shared_bytes % sizeof(float) == 0);
        return fits_in_registers(kernel.chain)
                   ? table_floats(kernel.chain)
                   : static_cast<int>(device::Program::shared_bytes / sizeof(float));
    }

    KernelGrid grid(const FusedKernel& kernel, const GpuLimits& /*limits*/) const override {
        const auto& [chain, config] = kernel;
        if (fits_in_registers(chain))
            return PointwiseGrid{pixels_per_run(chain), runs_per_thread(chain) * config.threads};
        return PointwiseGrid{.pixels_per_run = device::Program::tile_samples / chain.widest_pixel(),
                             .runs_per_block = 1,
                             .interpreted = true,
                             .instructions = bytecode_of(chain).instructions};
    }
};

}  // namespace

const Engine& pointwise_engine() {
    static constexpr PointwiseEngine engine;
    return engine;
}

}  // namespace pixweld
