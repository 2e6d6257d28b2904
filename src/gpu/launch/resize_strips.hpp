// The size of a resize's strips, which depends on its ratio and on how many it takes to fill the GPU.
#pragma once

#include "gpu/launch/tables.hpp"
#include "gpu/plan/frame_split.hpp"
#include "gpu/plan/partition.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::cuda {

/// For sources as wide as `all`, and results that together are as high.
int resize_strip_rows(const FrameSplit& split, Size all, const GpuLimits& limits);

struct StripWidth {
    int groups;
    int chunks;  ///< That shared memory must hold. A team has a warp for each.
    device::Reach reach;
};

/// The best for each way to make a strip: see device::ResizeShape.
struct StripWidths {
    StripWidth alone;
    StripWidth in_teams;
    bool prefers_teams;
};

/// Where the launch has `strip_rows` rows of strips.
StripWidths resize_strip_widths(const FusedKernel& part, const FrameSplit& split, const Table& columns,
                                const std::vector<AxisMap>& down, std::int64_t strip_rows,
                                const GpuLimits& limits);

}  // namespace pixweld::cuda
