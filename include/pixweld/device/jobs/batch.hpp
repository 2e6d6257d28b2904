// Images of any sizes under one flat grid. Shared with the host, which fills these in.
//
// A block takes one tile of one image, and a job says which tiles are an image's.
#pragma once

#include "pixweld/device/formats/surface.hpp"

namespace pixweld::device {

/// A row is cut into runs, and a tile is a fixed number of consecutive runs.
struct PointwiseJob {
    static constexpr int inline_capacity = 64;
    Surface source;
    Surface target;
    Word width;
    Word height;
    Word runs_per_row;  ///< Times `height`, at most 2^31.
    Word first_tile;    ///< The tiles of all jobs before this one.
};

template <class Job>
struct OneJob {
    Job job;
    PIXWELD_DEVICE const Job& find(Word /*tile*/) const { return job; }
};

/// Jobs that travel in the kernel's parameters, which spares the stream a copy before the launch.
template <class Job>
struct InlineJobs {
    static constexpr int sections = 128;

    Job jobs[Job::inline_capacity];
    Word count;
    /// The grid in sections of 2^shift tiles, and the job in which each starts. A block has little else to do
    /// before its loads, so the six dependent steps of a binary search would show.
    Word shift;
    Byte first_jobs[sections];

    PIXWELD_DEVICE const Job& find(Word tile) const {
        Word job = first_jobs[tile >> shift];
        PIXWELD_NO_UNROLL
        while (job + 1 < count && jobs[job + 1].first_tile <= tile) ++job;
        return jobs[job];
    }
};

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
