// The taps of reshapes, on a GPU. The latest are kept, so that a stream of frames uploads them once.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cuda/gpu.hpp"
#include "plan/reshape.hpp"

namespace pixweld::cuda {

/// See pixweld/device/engines/frame_job.hpp.
enum class TableKind { resize_columns, resize_lines, team_columns, team_lines, gather };

struct Table {
    const std::byte* data = nullptr;
    // Of a resize's columns.
    std::vector<int> firsts;
    int sources = 0;
};

/// For `maps` one after the other, of which at most one sums, and only after crops. The table may be dropped
/// as soon as the kernels that read it are queued. Needs the GPU's context to be current.
std::shared_ptr<const Table> table_for(Gpu& gpu, TableKind kind, const std::vector<AxisMap>& maps);

/// A CUDA graph may run at any time, so one that is being captured on `stream` keeps its tables for good.
void keep_if_captured(std::span<const std::shared_ptr<const void>> tables, CUstream stream);

}  // namespace pixweld::cuda
