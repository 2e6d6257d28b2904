// Putting the jobs of a batch into a launch. See pixweld/device/jobs/batch.hpp.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/formats.hpp"
#include "gpu/launch/launch.hpp"
#include "gpu/plan/generator.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {

using device::Word;

template <class Data>
device::Surface surface_of(const BasicView<Data>& view) {
    return {static_cast<device::Byte*>(const_cast<void*>(static_cast<const void*>(view.data))), view.pitch};
}

/// Gives the first of `count` more tiles.
inline Word add_tiles(Launch& launch, std::int64_t count) {
    if (launch.blocks + count > max_extent)
        throw UsageError("the batch is too large for one launch: split it");
    return std::exchange(launch.blocks, launch.blocks + static_cast<Word>(count));
}

template <class Job>
device::InlineJobs<Job> inline_jobs(const std::vector<Job>& jobs, Word tiles) {
    constexpr Word sections = device::InlineJobs<Job>::sections;
    device::InlineJobs<Job> batch{.count = static_cast<Word>(jobs.size()),
                                  .shift = static_cast<Word>(std::bit_width((tiles - 1) / sections))};
    std::ranges::copy(jobs, batch.jobs);
    Word job = 0;
    for (Word section = 0; section < sections; ++section) {
        while (job + 1 < batch.count && batch.jobs[job + 1].first_tile <= section << batch.shift) ++job;
        batch.first_jobs[section] = static_cast<device::Byte>(job);
    }
    return batch;
}

/// Starts the arguments with the jobs, among the parameters if they fit in `room`.
template <class Job>
JobStorage add_jobs(Launch& launch, const std::vector<Job>& jobs, std::ptrdiff_t room) {
    if (jobs.size() == 1 && std::cmp_less_equal(sizeof(Job), room)) {
        launch.arguments.add(device::OneJob<Job>{jobs.front()});
        return JobStorage::one;
    }
    if (jobs.size() <= Job::inline_capacity && std::cmp_less_equal(sizeof(device::InlineJobs<Job>), room)) {
        launch.arguments.add(inline_jobs(jobs, launch.blocks));
        return JobStorage::parameters;
    }
    launch.arguments.add_stored(std::as_bytes(std::span(jobs)));
    launch.arguments.add(std::array{static_cast<Word>(jobs.size()), Word{}});
    return JobStorage::memory;
}

/// Throws a DeviceError if positions, with their halos, would not fit in an int.
inline void check_extent(std::int64_t samples, std::int64_t rows) {
    if (std::max(samples, rows) <= device::max_filtered_extent) return;
    throw DeviceError(
        fmt::format("a GPU filters and converts images of at most {} rows, and as many samples in a row",
                    device::max_filtered_extent));
}

}  // namespace pixweld::cuda
