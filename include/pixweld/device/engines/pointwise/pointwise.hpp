// The pointwise engine: each thread loads a few runs of interleaved pixels, applies a chain of pointwise
// operations in registers, and stores them. Images may have any address and pitch.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/jobs/batch.hpp"
#include "pixweld/device/ops/chain.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result.
template <int PixelsPerRun, int RunsPerThread, int Threads>
struct PointwiseShape {
    static constexpr int pixels = PixelsPerRun;
    static constexpr int runs = RunsPerThread;
    static constexpr int threads = Threads;
};

/// For each output channel, the input channel whose stored bits it copies, or -1 for the chain's result.
/// Samples that no operation changes bypass float32, which cannot hold the wider types exactly.
template <int... Sources>
struct Copies {
    static PIXWELD_CONSTEXPR int source(int channel) {
        int index = 0;
        int result = -1;
        ((result = index++ == channel ? Sources : result), ...);
        return result;
    }
};

/// `Source` and `Target` are Interleaved formats, `Operations` a Chain, `Copied` a Copies and `Config` a
/// PointwiseShape. `Jobs` is one of the containers in jobs/batch.hpp.
template <class Source, class Operations, class Target, class Copied, class Config, class Jobs>
class PointwiseEngine {
public:
    static constexpr int threads = Config::threads;

    struct Arguments {
        Jobs jobs;
        float constants[Operations::constant_count + 1];  // One spare, as an array cannot be empty.
    };

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const PointwiseJob& job = arguments.jobs.find(blockIdx.x);
        const Word first_run = (blockIdx.x - job.first_tile) * (Config::runs * threads) + threadIdx.x;

        const Byte* sources[Config::runs];
        Byte* targets[Config::runs];
        const bool regular = locate(job, first_run, sources, targets);
        // The wait comes this late so that the search for the job overlaps the previous kernel.
        wait_for_earlier_kernels();

        // Issue all loads before anything waits for one.
        SourceRun inputs[Config::runs];
        if (regular) {
            PIXWELD_UNROLL
            for (int n = 0; n < Config::runs; ++n) inputs[n].bytes.load_aligned(sources[n]);
        }
        if constexpr (Operations::shared_count > 0) {
            Operations::prepare(arguments.constants, shared_memory<float>());
            __syncthreads();
        }
        if (regular) {
            PIXWELD_UNROLL
            for (int n = 0; n < Config::runs; ++n) {
                compute(inputs[n], arguments.constants).bytes.store_aligned(targets[n]);
            }
        } else {
            PIXWELD_NO_UNROLL
            for (int n = 0; n < Config::runs; ++n)
                run_anywhere(job, first_run + n * threads, arguments.constants);
        }
    }

private:
    using SourceRun = typename Source::template Run<Config::pixels>;
    using TargetRun = typename Target::template Run<Config::pixels>;

    struct Place {
        Offset x;
        Word y;
    };

    /// Runs are aligned to the target, because a misaligned load costs only a shift but a misaligned store
    /// goes byte by byte.
    static PIXWELD_DEVICE Place place_of(const PointwiseJob& job, Word run) {
        const Word y = run / job.runs_per_row;
        return {Offset{run - y * job.runs_per_row} * Config::pixels - TargetRun::lead(job.target, y), y};
    }

    /// Computes the addresses of this thread's runs. Returns whether all are complete, and aligned in both
    /// images.
    static PIXWELD_DEVICE bool locate(const PointwiseJob& job, Word first_run, const Byte** sources,
                                      Byte** targets) {
        // The host passes an image without row padding as a single row, which needs a fifth of the
        // instructions.
        if (job.height == 1 && first_run + (Config::runs - 1) * threads < job.width / Config::pixels &&
            SourceRun::is_aligned(job.source.data) && TargetRun::is_aligned(job.target.data)) {
            PIXWELD_UNROLL
            for (int n = 0; n < Config::runs; ++n) {
                const Offset x = (Offset{first_run} + n * threads) * Config::pixels;
                sources[n] = SourceRun::locate(job.source, x, 0);
                targets[n] = TargetRun::locate(job.target, x, 0);
            }
            return true;
        }
        bool regular = true;
        PIXWELD_UNROLL
        for (int n = 0; n < Config::runs; ++n) {
            const Place place = place_of(job, first_run + n * threads);
            sources[n] = SourceRun::locate(job.source, place.x, place.y);
            targets[n] = TargetRun::locate(job.target, place.x, place.y);
            regular &= (place.y < job.height) & (place.x >= 0) & (place.x + Config::pixels <= job.width) &
                       SourceRun::is_aligned(sources[n]) & TargetRun::is_aligned(targets[n]);
        }
        return regular;
    }

    /// The slow path for one run, which may be misaligned, or partly or wholly outside the image.
    static PIXWELD_DEVICE void run_anywhere(const PointwiseJob& job, Word run, const float* constants) {
        const Place place = place_of(job, run);
        if (place.y >= job.height || place.x >= job.width) return;
        SourceRun input;
        input.load(job.source, place.x, place.y, job.width);
        compute(input, constants).store(job.target, place.x, place.y, job.width);
    }

    static PIXWELD_DEVICE TargetRun compute(const SourceRun& input, const float* constants) {
        using Raw = typename Target::Sample::Raw;
        TargetRun output;
        PIXWELD_UNROLL
        for (int n = 0; n < Config::pixels; ++n) {
            const Pixel<Target::channels> result =
                Operations::apply(input.pixel(n), constants, shared_memory<float>());
            PIXWELD_UNROLL
            for (int channel = 0; channel < Target::channels; ++channel) {
                const int source = Copied::source(channel);
                output.put(n, channel,
                           source < 0 ? Target::Sample::encode(result[channel]) : Raw(input.get(n, source)));
            }
        }
        return output;
    }
};

}  // namespace pixweld::device
