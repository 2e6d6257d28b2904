// A strided copy of samples, for interleaving, de-interleaving and transposing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace pixweld::npy {

/// Copies `count` samples of `size` bytes. The strides are the bytes from one sample to the next.
inline void copy_strided(const std::byte* from, std::size_t from_stride, std::byte* to, std::size_t to_stride,
                         std::int64_t count, std::size_t size) {
    const auto copy = [&]<class Word>(Word) {
        for (std::int64_t n = 0; n < count; ++n)
            std::memcpy(to + n * to_stride, from + n * from_stride, sizeof(Word));
    };
    size == 1   ? copy(std::uint8_t{})
    : size == 2 ? copy(std::uint16_t{})
    : size == 4 ? copy(std::uint32_t{})
                : copy(std::uint64_t{});
}

/// Planes are interleaved and de-interleaved in pieces of this many samples, which stay in the cache.
inline constexpr std::int64_t plane_piece = 16 << 10;

}  // namespace pixweld::npy
