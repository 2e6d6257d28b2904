// Chooses the size of a resize's strips, from the ratio of the sizes and from how many strips it takes to
// fill the GPU. No choice changes a result. For chunks and cooperative blocks, see
// gpu/plan/engines/resize.hpp.
#pragma once

#include "gpu/launch/tap_tables.hpp"
#include "gpu/plan/frame_split.hpp"
#include "gpu/plan/launch_config.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::cuda {

/// The height of the strips. `all` has the width of the widest source, and the total height of all results.
int resize_strip_rows(const FrameSplit& split, Size all, const GpuLimits& limits);

struct StripWidth {
    int groups;  ///< Groups of four result columns.
    int chunks;  ///< The chunks that shared memory must hold. A cooperative block has a warp for each.
    device::ResizeCapability capability;
};

/// The best width for strips that one warp computes alone, and for strips that a cooperative block computes.
struct StripWidths {
    StripWidth alone;
    StripWidth cooperating;
    bool prefers_cooperation;
};

/// `strip_rows` is the number of rows of strips in the whole launch.
StripWidths resize_strip_widths(const FusedKernel& kernel, const FrameSplit& split, const TapTable& columns,
                                const std::vector<AxisMap>& down, std::int64_t strip_rows,
                                const GpuLimits& limits);

}  // namespace pixweld::cuda
