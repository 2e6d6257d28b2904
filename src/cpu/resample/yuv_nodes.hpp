// The legs that work on chroma at its own size, where the pixels of a row share it in pairs.
//
// The primitives filter it at the full size. Any other packing is left to those.
#pragma once

#include "cpu/schedule/node.hpp"

namespace pixweld::cpu {

/// Where there are no pixels to ask for, it gives the address `idle`, as one that is not mapped is slow.
inline RowAhead row_ahead(const Lookahead& rows, const void* idle) {
    return {rows.pixel_size > 0 ? rows.first : reinterpret_cast<std::uintptr_t>(idle), 2 * rows.pixel_size};
}

/// How many of the kernel's first operations take such a source to RGB, or 0.
std::size_t yuv_reading_operations(const OpChain& chain);

/// How many of its last operations take RGB to such a target, or 0.
std::size_t yuv_writing_operations(const OpChain& chain);

// `part` has those operations, and otherwise only pointwise ones.
std::unique_ptr<Node> make_yuv_reading_leg(const OpChain& part, const Routines& routines);
std::unique_ptr<Node> make_yuv_writing_leg(const OpChain& part, const Routines& routines);

}  // namespace pixweld::cpu
