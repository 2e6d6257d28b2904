// Batches: images of different sizes under one one-dimensional grid. The host fills in these structs.
//
// A job describes one image, and owns the consecutive tiles from its `first_tile` on. Each block processes
// one tile, and calls `find` on one of the three containers below to get that tile's job.
#pragma once

#include "pixweld/device/formats/surface.hpp"

namespace pixweld::device {

/// An image for the pointwise engines. Each row is cut into runs (see formats/interleaved.hpp), and a tile is
/// a fixed number of consecutive runs.
struct PointwiseJob {
    static constexpr int inline_capacity = 64;  ///< The most jobs in an InlineJobs.
    Surface source;
    Surface target;
    Word width;
    Word height;
    Word runs_per_row;  ///< `runs_per_row` * `height` must not exceed 2^31.
    Word first_tile;    ///< The number of tiles in all jobs before this one.
};

/// The container for a launch on a single image.
template <class Job>
struct OneJob {
    Job job;
    PIXWELD_DEVICE const Job& find(Word /*tile*/) const { return job; }
};

/// Jobs that are passed in the kernel's parameters, which saves a copy to the GPU before the launch.
template <class Job>
struct InlineJobs {
    static constexpr int sections = 128;

    Job jobs[Job::inline_capacity];
    Word count;
    /// An index for `find`: the grid is cut into sections of 2^shift tiles, and `first_jobs` has the job in
    /// which each section starts. A block has little else to do before its loads, so the six dependent steps
    /// of a binary search would be a noticeable delay.
    Word shift;
    Byte first_jobs[sections];

    PIXWELD_DEVICE const Job& find(Word tile) const {
        Word job = first_jobs[tile >> shift];
        PIXWELD_NO_UNROLL
        while (job + 1 < count && jobs[job + 1].first_tile <= tile) ++job;
        return jobs[job];
    }
};

/// Jobs in global memory, for batches that are too large for the kernel's parameters.
template <class Job>
struct StoredJobs {
    const Job* jobs;
    Word count;

    PIXWELD_DEVICE const Job& find(Word tile) const {
        Word first = 0;
        for (Word left = count; left > 1; left -= left / 2) {
            if (jobs[first + left / 2].first_tile <= tile) first += left / 2;
        }
        return jobs[first];
    }
};

}  // namespace pixweld::device
