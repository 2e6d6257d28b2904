// As Launcher, for the engines that take any format and change an image's size.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <string>

#include "core/recent_cache.hpp"
#include "core/views.hpp"
#include "gpu/launch/launch.hpp"
#include "gpu/launch/resize_strips.hpp"
#include "gpu/launch/strip_heights.hpp"
#include "gpu/plan/generator.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::cuda {

/// The methods need the GPU's context to be current.
class FrameLauncher {
public:
    FrameLauncher(Gpu& gpu, FusedKernel part);

    const FusedKernel& part() const { return part_; }

    Launch plan(std::span<const Task> tasks) const;

    /// All of that but the function, which is that of `variant`.
    Launch lay_out(std::span<const Task> tasks, FrameVariant& variant) const;

    /// Its type in the kernel library, which takes longer to write out than a launch takes.
    const std::string& engine(const FrameVariant& variant) const;

private:
    /// What the jobs of a launch have in common.
    struct Strips {
        int rows = 0;
        int chunks = 1;
        device::Reach reach = device::Reach::one_pass;
        bool team = false;
    };
    /// What is made for a FrameVariant when it is first used.
    struct Made {
        std::once_flag named;
        std::string engine;
        std::atomic<CUfunction> function = nullptr;
    };

    Made& made_for(const FrameVariant& variant) const;
    device::FrameJob job_of(const Task& task, std::int64_t across) const;
    std::vector<device::FrameJob> frame_jobs(std::span<const Task> tasks, bool aligned, Launch& launch,
                                             Strips& strips) const;
    std::vector<device::ResizeJob> resize_jobs(std::span<const Task> tasks, Launch& launch,
                                               Strips& strips) const;
    void set_taps(device::ResizeJob& job, Size input, bool nearest, std::int64_t strip_rows, Launch& launch,
                  Strips& strips) const;
    StripWidths strip_widths(Size input, bool nearest, std::int64_t strip_rows) const;
    /// The one source of each result of maps that copy, on the GPU.
    const int* sources_of(const std::vector<AxisMap>& maps, Launch& launch) const;
    std::vector<device::GatherJob> gather_jobs(std::span<const Task> tasks, Launch& launch) const;
    bool is_aligned(const ConstView& view, std::span<const int> runs) const;

    Gpu& gpu_;
    FusedKernel part_;
    FrameSplit split_;
    std::vector<float> constants_;
    StripHeights strip_heights_;
    std::vector<int> source_runs_;  ///< See `run_sizes`.
    std::vector<int> target_runs_;
    /// By the size of the source, the rows of strips in the launch, and whether the taps are the nearest.
    mutable RecentCache<std::array<std::int64_t, 4>, StripWidths> strip_widths_{1 << 20};
    mutable std::array<Made, 72> made_;
};

}  // namespace pixweld::cuda
