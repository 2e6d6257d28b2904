// The frame engine: a pointwise chain and any small filters, between any two memory formats. It uses the
// stages of the sliding-window engine, always in floats. Each warp of a block has its own strip.
#pragma once

#include "pixweld/device/engines/common/prefetch_loop.hpp"
#include "pixweld/device/engines/frame/exgest.hpp"
#include "pixweld/device/engines/frame/ingest.hpp"
#include "pixweld/device/engines/frame/strip_pipeline.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result.
template <int PixelsPerLane, int Threads, int Depth, int ExchangeWords, bool SourceAligned,
          bool TargetAligned>
struct FrameShape {
    static constexpr int pixels = PixelsPerLane;
    static constexpr int threads = Threads;
    static constexpr int depth = Depth;  ///< The number of row loads that a lane has in flight.
    /// Words of shared memory for each lane. They must hold any one plane of its run in the target, and also
    /// one channel of the run as floats if there are filters.
    static constexpr int exchange = ExchangeWords;
    static constexpr bool source_aligned = SourceAligned, target_aligned = TargetAligned;  ///< See Ingest.
};

/// `Work` is a StripPipeline. For `Averages` see Exgest.
template <class Source, class Work, class Target, bool Averages, class Config, class Jobs>
class FrameEngine {
public:
    static constexpr int threads = Config::threads;
    /// There is one spare constant, as an array cannot be empty.
    using Arguments = StencilArguments<Jobs, padded(Work::constant_count + 1)>;

    static PIXWELD_DEVICE void run(const Arguments& arguments, Word block = blockIdx.x) {
        const FrameJob& job = arguments.jobs.find(block);
        const int warp = warp_index<threads>();
        const auto [column, row] = job.place_of((block - job.first_tile) * (threads / warp_size) + warp);
        const int first = int(row) * arguments.tile_rows;
        const int rows = smaller(job.rows - first, arguments.tile_rows);
        const Strip strip = strip_at<pixels>(
            (int(column) * lanes.count - lanes.first) * pixels, job.width, job.height,
            shared_memory<Word>() + Work::shared_count + warp * exchange_words(Config::exchange));
        const Reader source(job, strip.x + lane_index() * pixels);
        Exgest<Target, pixels, Config::target_aligned, Averages> target(job, strip,
                                                                        {lanes.first, lanes.count}, first);
        Walk walk(strip, job.first_row + first, rows, arguments.constants);
        wait_for_earlier_kernels();
        Work::prepare(arguments.constants);
        if (rows <= 0) return;

        for_each_loaded<Config::depth>(
            walk.steps, [&](int step) { return source.load(walk.row_at(step)); },
            [&](const typename Reader::Loaded& loaded, int step) {
                return source.decode(loaded, walk.row_at(step));
            },
            [&](const typename Reader::Row& read, int step) {
                walk.push(read, step, [&](const typename Walk::Result& result) { target.store(result); });
            });
    }

private:
    static constexpr int pixels = Config::pixels;
    static constexpr StoringLanes lanes = {Work::halo_lanes(pixels),
                                           warp_size - 2 * Work::halo_lanes(pixels)};

    using Reader = Ingest<Source, pixels, Config::source_aligned>;
    using Walk = typename Work::template Walk<typename Reader::Row, /*AsRead=*/true>;
};

}  // namespace pixweld::device
