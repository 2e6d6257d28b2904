// Deflate blocks, decoded here rather than by libtiff, which stops once it has enough bytes and so never
// sees the checksum of a damaged stream that yields too many.
#pragma once

#include <cstddef>
#include <span>

#include "codecs/tiff/blocks.hpp"

namespace pixweld::tiff {

/// No valid stream yields more than this many times its size.
inline constexpr std::int64_t max_deflate_expansion = 1032;

/// Decodes a zlib stream into `room`. False unless it is intact and yields at least `needed` bytes.
bool inflate(std::span<const std::byte> stream, std::span<std::byte> room, std::size_t needed);

/// Reverses the bytes of each sample.
void swap_bytes(std::span<std::byte> samples, std::int64_t sample_size);

/// Turns whole rows of a block, as they were stored, into samples. Throws a FileError for an unknown
/// predictor.
void undo_predictor(int predictor, bool swapped, const Grid& grid, std::span<std::byte> rows);

}  // namespace pixweld::tiff
