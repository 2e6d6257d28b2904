// The lossless compressions that a TIFF is written with. Any thread may use them.
#pragma once

#include <cstddef>
#include <span>

namespace pixweld::tiff {

/// The most that `size` bytes can become. `codec` is TIFF's number.
std::size_t compressed_bound(int codec, std::size_t size);

/// Of one strip or tile, whose rows have `row_size` bytes. Returns how much of `room` it has filled.
std::size_t compress_block(int codec, std::span<std::byte> block, std::size_t row_size,
                           std::span<std::byte> room);

}  // namespace pixweld::tiff
