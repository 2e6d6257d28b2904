// Packs samples whose depth is not a whole number of bytes, as TIFF, PNG and PBM store them.
#pragma once

#include <cstddef>
#include <span>

namespace pixweld {

/// Packs `rows` in place to `bits` bits a sample, and returns the packed part. The input samples are
/// unsigned, of `sample_size` bytes. The most significant bit comes first, each row starts on a byte
/// boundary, and values that are too large are clipped.
std::span<std::byte> pack_samples(std::span<std::byte> rows, std::size_t row_size, std::size_t sample_size,
                                  int bits);

}  // namespace pixweld
