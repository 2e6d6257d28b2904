// How an engine covers an image with thread blocks, as plain data that holds for images of any size.
//
// There is one type of grid for each type of job in pixweld/device/jobs, and gpu/launch has a launcher for
// each. A grid is computed once for a kernel, so that a launch needs only a little arithmetic.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "gpu/plan/frame_split.hpp"
#include "gpu/plan/launch_config.hpp"
#include "pixweld/device/jobs/frame_job.hpp"
#include "pixweld/device/jobs/program.hpp"

namespace pixweld {

/// The grid of a device::PointwiseJob. A run is the consecutive pixels that a thread loads together.
struct PointwiseGrid {
    int pixels_per_run;  ///< The interpreter has one run for a whole block.
    int runs_per_block;

    /// Whether the chain is too long or its pixels too wide for registers, so that a general kernel
    /// interprets `instructions`.
    bool interpreted = false;
    std::vector<device::Instruction> instructions = {};
};

/// The pixels that a thread loads or stores together, and their bytes in each plane. Images whose rows
/// consist of whole, aligned runs get a faster variant of the kernel.
struct RunSizes {
    int pixels;
    std::vector<int> source_bytes;
    std::vector<int> target_bytes;  ///< Empty if the target need not be aligned.
};

/// The grid of a device::StencilJob. A row of tiles has `channel_groups` tiles for each `tile_width` units.
struct StencilGrid {
    int tile_width;
    int units_per_pixel = 1;  ///< What `tile_width` counts in: 1 for the image's pixels, more for samples.
    int channel_groups = 1;
    int columns_per_pixel = 1;  ///< The job's width, divided by the image's.

    /// Whether the tiles are strips, whose height each launch chooses to fill the GPU evenly.
    bool has_strips = false;

    std::optional<RunSizes> runs = {};  ///< Unset if the kernel has no aligned variant.

    /// Smaller tiles, for images that the usual ones would spread over too few multiprocessors.
    std::optional<LaunchConfig> finer_config = {};
};

/// The grid of a device::FrameJob. Each warp of a block has a strip.
struct FrameGrid {
    int strip_width;  ///< Pixels that a strip stores.
    RunSizes runs;
};

/// The grid of a device::ResizeJob. The strips depend on the ratio of the sizes, so each launch chooses them.
struct ResizeGrid {
    FrameSplit split;

    /// Whether the channels are resized LaunchConfig::channels at a time, with a job for each group.
    bool in_channel_groups;

    RunSizes runs;  ///< Channel groups have no aligned variant, and do not use this.
};

/// The grid of a device::GatherJob.
struct GatherGrid {
    /// Set if a block transposes a tile in shared memory. Otherwise each thread copies a column of samples.
    std::optional<device::TransposedTile> transposed_tile;
};

using KernelGrid = std::variant<PointwiseGrid, StencilGrid, FrameGrid, ResizeGrid, GatherGrid>;

}  // namespace pixweld
