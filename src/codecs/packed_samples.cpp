#include "codecs/packed_samples.hpp"

#include <algorithm>
#include <cstdint>

#include "codecs/raster.hpp"

namespace pixweld {
namespace {

template <class Sample>
std::byte* pack_rows_of(std::span<std::byte> rows, std::size_t row_size, int bits) {
    const std::uint64_t largest = (std::uint64_t{1} << bits) - 1;
    std::byte* next = rows.data();
    for (; !rows.empty(); rows = rows.subspan(row_size)) {
        std::uint64_t pending = 0;
        int count = 0;
        for (std::size_t at = 0; at < row_size; at += sizeof(Sample)) {
            pending = pending << bits | std::min<std::uint64_t>(raster::load<Sample>(&rows[at]), largest);
            for (count += bits; count >= 8; count -= 8)
                *next++ = static_cast<std::byte>(pending >> (count - 8));
        }
        if (count > 0) *next++ = static_cast<std::byte>(pending << (8 - count));
    }
    return next;
}

}  // namespace

std::span<std::byte> pack_samples(std::span<std::byte> rows, std::size_t row_size, std::size_t sample_size,
                                  int bits) {
    const auto pack = sample_size == 1   ? pack_rows_of<std::uint8_t>
                      : sample_size == 2 ? pack_rows_of<std::uint16_t>
                                         : pack_rows_of<std::uint32_t>;
    return {rows.data(), pack(rows, row_size, bits)};
}

}  // namespace pixweld
