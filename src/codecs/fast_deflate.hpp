// Deflate compression with ISA-L, set up so that the same input always gives the same bytes. Any thread may
// call it.
#pragma once

#include <cstddef>
#include <span>

namespace pixweld {

enum class DeflateFraming {
    zlib,   ///< A complete zlib stream, with its header and checksum.
    piece,  ///< Non-final blocks that end on a byte boundary, so that pieces can be concatenated.
};

/// Compresses `bytes` into `output`. Returns the compressed size, or 0 if it does not fit.
std::size_t fast_deflate(std::span<const std::byte> bytes, std::span<std::byte> output,
                         DeflateFraming framing);

}  // namespace pixweld
