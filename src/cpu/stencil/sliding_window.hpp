// The CPU's engine for filters: it walks down a tile, and each stage pulls the rows that it needs into its
// ring.
#pragma once

#include <cstddef>
#include <span>

#include "core/views.hpp"
#include "cpu/pointwise/row_io.hpp"
#include "cpu/schedule/tiling.hpp"
#include "cpu/stencil/stencil_chain.hpp"

namespace pixweld::cpu {

/// No row is read twice, nor after its result is written.
void march(const StencilChain& stencils, Input& input, Output& output, const Tile& tile);

/// For interleaved images, where the tile's rows are those of the task's output. If `input_rows` is not
/// empty, it says where each row of the input is to be read.
void march(const StencilChain& stencils, const Task& task, std::span<const std::byte* const> input_rows,
           const Tile& tile);

}  // namespace pixweld::cpu
