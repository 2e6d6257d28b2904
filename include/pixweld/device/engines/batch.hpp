// Images of any sizes under one flat grid. Shared with the host, which fills these in.
//
// A row is cut into runs, and a block takes one tile: a fixed number of consecutive runs of one image.
#pragma once

#include "pixweld/device/formats/surface.hpp"

namespace pixweld::device {

struct Job {
    Surface source;
    Surface target;
    Word width;
    Word height;
    Word runs_per_row;  ///< Times `height`, at most 2^31.
    Word first_tile;    ///< The tiles of all jobs before this one.
};

/// The last of `count` jobs that starts at or before `tile`.
PIXWELD_DEVICE const Job& find_job(const Job* jobs, Word count, Word tile) {
    Word first = 0;
    while (count > 1) {
        const Word half = count / 2;
        if (jobs[first + half].first_tile <= tile) first += half;
        count -= half;
    }
    return jobs[first];
}

struct OneJob {
    Job job;
    PIXWELD_DEVICE const Job& find(Word /*tile*/) const { return job; }
};

/// Jobs that travel in the kernel's parameters, which spares the stream a copy before the launch.
struct InlineJobs {
    static constexpr int capacity = 64;
    Job jobs[capacity];
    Word count;
    PIXWELD_DEVICE const Job& find(Word tile) const { return find_job(jobs, count, tile); }
};

struct StoredJobs {
    const Job* jobs;
    Word count;
    PIXWELD_DEVICE const Job& find(Word tile) const { return find_job(jobs, count, tile); }
};

}  // namespace pixweld::device
