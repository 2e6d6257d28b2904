// The sliding-window engine, for chains of small filters on interleaved images. A warp walks down a strip of
// the image, and keeps the rows that each filter's window covers in registers.
//
// A block is one warp. Its lanes hold consecutive runs of a row, and get their neighbours' samples by
// shuffles. The lanes at the warp's two ends therefore only supply the halo, and store nothing.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/sliding_window/row_source.hpp"
#include "pixweld/device/engines/sliding_window/stage.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result.
template <int PixelsPerLane, int RowsAhead, bool Aligned = false, int Unrolled = 1>
struct SlidingWindowShape {
    static constexpr int pixels = PixelsPerLane;
    static constexpr int ahead = RowsAhead;  ///< How many rows ahead of its use a row is requested.
    /// A promise that every row of every image consists of complete, aligned runs. It halves the code.
    static constexpr bool aligned = Aligned;
    /// Rows in one iteration of the loop. Unrolling saves moves between registers, but soon costs more than
    /// that in the instruction cache.
    static constexpr int unrolled = Unrolled;
};

/// `Before` is a pointwise chain, and `AllStages` the Stages that follow it.
///
/// If all channels are treated alike, interleaved channels are flattened into one: each pixel of the image
/// counts as `Widening` pixels of `Source` and `Target`, and the columns of a window lie that far apart.
template <class Source, int Widening, class Before, class AllStages, class Target, class Config, class Jobs>
class SlidingWindow {
public:
    static constexpr int threads = warp_size;
    using Arguments = StencilArguments<Jobs, padded(Before::constant_count) + AllStages::constant_count>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const int width = job.width * Widening;
        const auto [column, row] =
            job.place_of(blockIdx.x, (Word(width) + stored_pixels - 1) / stored_pixels);
        const int first = int(row) * arguments.tile_rows;
        const int rows = job.rows - first < arguments.tile_rows ? job.rows - first : arguments.tile_rows;
        const int x = int(column) * stored_pixels - halo_lanes * pixels;
        // Shared memory holds any look-up table, the ring of QueuedRows, and then the exchange words.
        const Strip strip = {x, width, job.height, x < 0 || x + warp_size * pixels > width,
                             shared_memory<Word>() + Before::shared_count +
                                 Config::ahead * warp_size * SourceRun::Storage::word_count};
        const bool regular = SourceRun::has_aligned_rows(job.source) &&
                             TargetRun::has_aligned_rows(job.target) &&
                             (width % pixels == 0 || (x + warp_size * pixels <= width && (x >= 0 || !wraps)));
        wait_for_earlier_kernels();
        if constexpr (Before::shared_count > 0) {
            Before::prepare(arguments.constants, shared_memory<float>());
            __syncthreads();
        }
        if constexpr (Config::aligned) {
            walk</*Regular=*/true>(job, strip, first, rows, arguments.constants);
        } else if (regular) {
            walk</*Regular=*/true>(job, strip, first, rows, arguments.constants);
        } else {
            walk</*Regular=*/false>(job, strip, first, rows, arguments.constants);
        }
    }

private:
    static constexpr int pixels = Config::pixels;
    /// The lanes at each end of the warp that only supply the halo.
    static constexpr int halo_lanes = (AllStages::radius_x * Widening + pixels - 1) / pixels;
    /// The columns of a strip that are written.
    static constexpr int stored_pixels = (warp_size - 2 * halo_lanes) * pixels;
    static constexpr bool wraps = AllStages::border_x == Border::wrap;

    using SourceRun = typename Source::template Run<pixels>;
    using TargetRun = typename Target::template Run<pixels>;
    using SourceRow =
        Either<AllStages::Filter::integer, IntegerRow<typename Source::Sample, pixels, Source::channels>,
               FloatRow<pixels, Source::channels>>;
    using FirstRow = decltype(apply_to_row<Before>(SourceRow{}, nullptr, nullptr));
    static_assert(stored_pixels > 0, "the halo is wider than a warp");

    /// `Regular` says that every lane's run is aligned, and either wholly inside the image or wholly outside.
    template <bool Regular>
    static PIXWELD_DEVICE void walk(const StencilJob& job, const Strip& strip, int first, int rows,
                                    const float* constants) {
        const int lane = int(threadIdx.x);
        const int x = strip.x + lane * pixels;
        const bool inside = x >= 0 && x < strip.width;
        const bool stores = inside && lane >= halo_lanes && lane < warp_size - halo_lanes;
        const int source_x = wraps ? extend(Border::wrap, x, strip.width) : inside ? x : 0;
        const int top = job.first_row + first - AllStages::radius_y;
        const int steps = rows + 2 * AllStages::radius_y;

        auto source = [&] {
            if constexpr (Regular && has_async_copies) {
                return QueuedRows<SourceRun, AllStages::border_y, Config::ahead>(
                    job, source_x, top, steps, shared_memory<Word>() + Before::shared_count);
            } else {
                return LoadedRows<SourceRun, AllStages::border_y, Config::ahead, Regular, wraps>(
                    job, source_x, strip.width, top, steps);
            }
        }();

        using SlidingStages = SlidingStage<FirstRow, AllStages, Widening>;
        Byte* target = TargetRun::locate(job.target, Regular ? x : strip.x + halo_lanes * pixels, first);
        const auto store = [&](const typename SlidingStages::Result& result) {
            TargetRun output;
            result.write(output);
            if constexpr (!Regular) {
                const int rest = strip.width - strip.x - halo_lanes * pixels;
                store_strip(output.bytes, halo_lanes, target,
                            (rest < stored_pixels ? rest : stored_pixels) * Target::pixel_size,
                            strip.exchange);
            } else if (stores) {
                output.bytes.store_aligned(target);
            }
            target += job.target.pitch;
        };

        [[maybe_unused]] constexpr int unrolled = Config::unrolled;
        SlidingStages stages;
        PIXWELD_UNROLL_BY(unrolled)
        for (int step = 0; step < steps; ++step) {
            const FirstRow row =
                apply_to_row<Before>(SourceRow::read(source.take(step)), constants, shared_memory<float>());
            stages.push(row, top + step, step, strip, constants + padded(Before::constant_count), store);
        }
    }
};

}  // namespace pixweld::device
