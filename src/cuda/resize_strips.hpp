// The size of a resize's strips, which depends on its ratio and on how many it takes to fill the GPU.
#pragma once

#include "cuda/tables.hpp"
#include "pixweld/device/engines/frame_job.hpp"
#include "plan/legs.hpp"
#include "plan/partition.hpp"

namespace pixweld::cuda {

/// For sources as wide as `all`, and results that together are as high.
int resize_strip_rows(const Legs& legs, Size all, const Machine& machine);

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
StripWidths resize_strip_widths(const Part& part, const Legs& legs, const Table& columns,
                                const std::vector<AxisMap>& down, std::int64_t strip_rows,
                                const Machine& machine);

}  // namespace pixweld::cuda
