// What all launchers share: numbering the tiles of a launch, and passing its jobs to the kernel. A job
// describes one image, or part of one. See pixweld/device/jobs/batch.hpp.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "core/formats.hpp"
#include "core/views.hpp"
#include "gpu/launch/launch.hpp"
#include "gpu/plan/engine.hpp"
#include "pixweld/device/formats/bytes.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {

using device::Word;

template <class Data>
device::Surface surface_of(const BasicView<Data>& view) {
    return {static_cast<device::Byte*>(const_cast<void*>(static_cast<const void*>(view.data))), view.pitch};
}

/// Whether each row of each plane of `view` is aligned for the widest access to a run of so many bytes.
inline bool has_aligned_rows(const ConstView& view, std::span<const int> run_bytes) {
    for (int plane = 0; plane < std::ssize(run_bytes); ++plane) {
        const auto [data, pitch] = plane_location(view, plane);
        if (((device_pointer(data) | pitch) & (device::access_width(run_bytes[plane]) - 1)) != 0)
            return false;
    }
    return true;
}

/// Adds `count` blocks to the launch, and returns the index of the first.
inline Word add_tiles(Launch& launch, std::int64_t count) {
    if (launch.blocks + count > max_extent)
        throw UsageError("the batch is too large for one launch: split it");
    return std::exchange(launch.blocks, launch.blocks + static_cast<Word>(count));
}

/// The jobs with their index: for each equal section of the tiles, the job that holds its first tile.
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

/// Starts the launch's arguments with the jobs. They go among the parameters if they fit in `room` bytes, and
/// otherwise into device memory.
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
