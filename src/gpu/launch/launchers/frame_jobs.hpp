// What the frame, resize and gather launchers share. Their jobs all start with a device::FrameJob, which
// describes a source and a target of any format and size, and their kernels' arguments have the same layout.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "gpu/launch/launchers/jobs.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::cuda {

/// The width of `view` with the pixels that would fit in the padding that its format adds to each row.
std::int64_t padded_width(const ConstView& view);

/// Sets the variant's two flags for alignment.
void find_alignment(std::span<const Task> tasks, const OpChain& chain, const RunSizes& runs,
                    KernelVariant& variant);

/// The job for `task`, with so many tiles or strips `across`. The caller must still set its first tile.
device::FrameJob frame_job_of(const OpChain& chain, const Task& task, std::int64_t across);

/// A table in device memory with the source of each result of `maps`, which must only copy. `launch` keeps
/// it.
const int* source_table(Gpu& gpu, const std::vector<AxisMap>& maps, Launch& launch);

/// Writes the whole device::StencilArguments. `warp_floats` is the shared memory of one warp.
template <class Job>
JobStorage add_frame_arguments(Launch& launch, const std::vector<Job>& jobs, int strip_rows, int warp_floats,
                               std::span<const std::byte> constants) {
    // The members between the jobs and the constants. The third is for the tile engine's prefetching.
    const std::array<int, 3> sizes = {strip_rows, warp_floats, 0};
    const std::size_t others = sizeof sizes + KernelArguments::alignment + constants.size();
    const bool several = jobs.size() > 1 && jobs.size() <= Job::inline_capacity;
    const std::size_t limit =
        KernelArguments::limit_for(several ? sizeof(device::InlineJobs<Job>) + others : 0);
    const JobStorage storage = add_jobs(launch, jobs, static_cast<std::ptrdiff_t>(limit - others));
    launch.arguments.add(sizes);
    launch.arguments.align();
    launch.arguments.add_bytes(constants);
    return storage;
}

}  // namespace pixweld::cuda
