// Codes of a depth that is no whole number of bytes, as TIFF, PNG and PBM store them.
#pragma once

#include <cstddef>
#include <span>

namespace pixweld {

/// Packs `rows` in place, and returns the part that they then take. Their samples are unsigned, and have
/// `sample_size` bytes. The most significant bit comes first, each row starts a byte, and larger codes are
/// clipped.
std::span<std::byte> pack_codes(std::span<std::byte> rows, std::size_t row_size, std::size_t sample_size,
                                int bits);

}  // namespace pixweld
