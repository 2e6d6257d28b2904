// The CPU's sliding-window engine, which runs a chain of stencils on one tile, on the calling thread. It
// walks down the tile, and each stage pulls the rows that it needs from the stage before into a ring buffer.
#pragma once

#include <cstddef>
#include <span>

#include "core/views.hpp"
#include "cpu/pointwise/row_io.hpp"
#include "cpu/schedule/tiling.hpp"
#include "cpu/stencil/stencil_chain.hpp"

namespace pixweld::cpu {

/// Computes `tile`. No input row is read twice, or after the same row of the result has been written.
void run_sliding_window(const StencilChain& stencils, Input& input, Output& output, const Tile& tile);

/// Computes one tile of a task with interleaved images. The tile's rows count from the top of the task's
/// output. If `input_rows` is not empty, it gives the address of each input row.
void run_sliding_window(const StencilChain& stencils, const Task& task,
                        std::span<const std::byte* const> input_rows, const Tile& tile);

}  // namespace pixweld::cpu
