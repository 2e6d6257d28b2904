// The interpreter: one kernel of fixed size that runs any pointwise chain. It is for chains that are too
// long, or have too many channels, to be unrolled into registers. A block holds consecutive pixels of one row
// in shared memory, and applies one instruction at a time to all of their samples.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/formats/samples.hpp"
#include "pixweld/device/jobs/batch.hpp"
#include "pixweld/device/jobs/program.hpp"
#include "pixweld/device/ops/blend.hpp"

namespace pixweld::device {

template <class SourceSample, class TargetSample, class Jobs>
class Interpreter {
public:
    static constexpr int threads = Program::threads;

    struct Arguments {
        Jobs jobs;
        Program program;
    };

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        wait_for_earlier_kernels();
        const Program& program = arguments.program;
        const PointwiseJob& job = arguments.jobs.find(blockIdx.x);
        const Word y = (blockIdx.x - job.first_tile) / job.runs_per_row;
        const Word x = (blockIdx.x - job.first_tile) % job.runs_per_row * program.tile_pixels;
        const Word pixels = job.width - x < Word(program.tile_pixels) ? job.width - x : program.tile_pixels;

        // The stored samples are kept for channels that are copied, since the target may overwrite the
        // source.
        auto* stored = shared_memory<typename SourceSample::Raw>();
        // The tiles of floats follow the stored samples, which may take two floats each.
        Samples tile = {shared_memory<float>() + 2 * Program::tile_samples, pixels,
                        Word(program.source_channels)};
        float* spare = tile.samples + Program::tile_samples;

        const Byte* source = job.source.data + y * job.source.pitch + Offset{x} * tile.channels * source_size;
        for (Word n = threadIdx.x; n < pixels * tile.channels; n += threads) {
            stored[n] = load_sample<SourceSample>(source + n * source_size);
            tile.samples[n] = SourceSample::decode(stored[n]);
        }
        __syncthreads();

        for (int n = 0; n < program.instruction_count; ++n) {
            const Instruction instruction = program.instructions[n];
            const Samples result = {spare, pixels, Word(instruction.channels)};
            execute(instruction, program.constants + instruction.first_constant, tile, result);
            spare = tile.samples;
            tile = result;
            __syncthreads();
        }

        Byte* target = job.target.data + y * job.target.pitch + Offset{x} * tile.channels * target_size;
        for (Word n = threadIdx.x; n < pixels * tile.channels; n += threads) {
            const int copied = int(program.constants[n % tile.channels]);
            store_sample<TargetSample>(
                target + n * target_size,
                copied < 0 ? TargetSample::encode(tile.samples[n])
                           : TargetRaw(stored[n / tile.channels * program.source_channels + copied]));
        }
    }

private:
    using TargetRaw = typename TargetSample::Raw;
    static constexpr Offset source_size = SourceSample::size;
    static constexpr Offset target_size = TargetSample::size;

    /// A tile of interleaved floats in shared memory.
    struct Samples {
        float* samples;
        Word pixels;
        Word channels;
    };

    /// Sets every sample of `result` to compute(input pixel, channel).
    template <class Compute>
    static PIXWELD_DEVICE void fill(const Samples& input, const Samples& result, Compute compute) {
        // Stepping the pixel and the channel avoids a division for each sample.
        const Word pixel_step = threads / result.channels;
        const Word channel_step = threads % result.channels;
        Word pixel = threadIdx.x / result.channels;
        Word channel = threadIdx.x % result.channels;
        PIXWELD_NO_UNROLL
        for (Word n = threadIdx.x; pixel < result.pixels; n += threads) {
            result.samples[n] = compute(input.samples + pixel * input.channels, int(channel));
            pixel += pixel_step;
            channel += channel_step;
            if (channel >= result.channels) {
                channel -= result.channels;
                ++pixel;
            }
        }
    }

    template <class Function>
    static PIXWELD_DEVICE void tone(const Instruction& instruction, const float* constants,
                                    const Samples& input, const Samples& result) {
        fill(input, result, [&](const float* pixel, int channel) {
            if (channel >= instruction.count) return pixel[channel];
            return apply_tone<Function>(instruction.alpha_mode, pixel[channel], pixel[input.channels - 1],
                                        constants + channel * instruction.stride);
        });
    }

    /// Runs the tone function whose index in the list is `instruction.function`.
    template <class... Functions>
    static PIXWELD_DEVICE void dispatch_tone(FunctionList<Functions...> /*list*/,
                                             const Instruction& instruction, const float* constants,
                                             const Samples& input, const Samples& result) {
        int function = 0;
        ((function++ == instruction.function ? tone<Functions>(instruction, constants, input, result)
                                             : void()),
         ...);
    }

    template <class Function>
    static PIXWELD_DEVICE void blend(int count, const float* constants, const Samples& input,
                                     const Samples& result) {
        fill(input, result, [&](const float* pixel, int channel) {
            const Strided samples{pixel + channel, count};
            return channel < count ? Function::apply(samples, constants) : samples[Function::inputs - 1];
        });
    }

    /// Runs the blend function whose index in the list is `instruction.function`.
    template <class... Functions>
    static PIXWELD_DEVICE void dispatch_blend(FunctionList<Functions...> /*list*/,
                                              const Instruction& instruction, const float* constants,
                                              const Samples& input, const Samples& result) {
        int function = 0;
        ((function++ == instruction.function ? blend<Functions>(instruction.count, constants, input, result)
                                             : void()),
         ...);
    }

    static PIXWELD_DEVICE void execute(const Instruction& instruction, const float* constants,
                                       const Samples& input, const Samples& result) {
        if (instruction.kind == Instruction::tone) {
            dispatch_tone(ToneFunctions{}, instruction, constants, input, result);
        } else if (instruction.kind == Instruction::matrix) {
            const int columns = instruction.stride - 1;
            fill(input, result, [&](const float* pixel, int row) {
                if (row >= instruction.count) return pixel[row - instruction.count + columns];
                const float coverage =
                    instruction.alpha_mode == AlphaMode::none ? 1 : pixel[input.channels - 1];
                return mix(pixel, columns, coverage, constants + row * instruction.stride);
            });
        } else if (instruction.kind == Instruction::blending) {
            dispatch_blend(BlendFunctions{}, instruction, constants, input, result);
        } else {
            fill(input, result, [&](const float* pixel, int channel) {
                const int pick = int(constants[1 + channel]);
                return pick < 0 ? constants[0] : pixel[pick];
            });
        }
    }
};

}  // namespace pixweld::device
