// Fast paths between RGB and YUV in which horizontal pairs of pixels share their chroma (4:2:2 and 4:2:0).
//
// A chain's primitives filter chroma at full resolution. These nodes recognise that pattern at either end of
// a chain and compute the same bits at chroma resolution. Any other packing runs through the general nodes.
#pragma once

#include "cpu/schedule/node.hpp"

namespace pixweld::cpu {

/// The prefetch hint for the first of `rows`. If there is nothing to prefetch, the hint points at `idle`,
/// because prefetching an unmapped address is slow.
inline RowAhead row_ahead(const Lookahead& rows, const void* idle) {
    return {rows.pixel_size > 0 ? rows.first : reinterpret_cast<std::uintptr_t>(idle), 2 * rows.pixel_size};
}

/// The number of leading operations that convert such a source to RGB, or 0 if the chain does not start so.
std::size_t yuv_reading_operations(const OpChain& chain);

/// The number of trailing operations that convert RGB to such a target, or 0 if the chain does not end so.
std::size_t yuv_writing_operations(const OpChain& chain);

// Besides those operations, `chain` may have only pointwise ones. The reading node must be the first node, as
// it needs a StoredInput, and the writing node must be the last.
std::unique_ptr<Node> make_yuv_reading_node(const OpChain& chain, const Routines& routines);
std::unique_ptr<Node> make_yuv_writing_node(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
