// Deflate by ISA-L, made to give the same bytes every time.
#pragma once

#include <cstddef>
#include <span>

namespace pixweld {

enum class DeflateFraming {
    zlib,   ///< A whole stream, with its header and checksum.
    piece,  ///< Blocks that end on a byte, none of them the last, so that such pieces can be joined.
};

/// Returns the size of the result, or 0 if it does not fit in `room`.
std::size_t fast_deflate(std::span<const std::byte> bytes, std::span<std::byte> room, DeflateFraming framing);

}  // namespace pixweld
