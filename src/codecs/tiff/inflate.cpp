#include "codecs/tiff/inflate.hpp"

#include <fmt/format.h>
#include <libdeflate.h>
#include <tiff.h>

#include <bit>
#include <cstring>
#include <memory>
#include <vector>

#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Calls `use` with the bytes as unsigned integers of `size`.
template <class Use>
void as_integers(std::span<std::byte> bytes, std::int64_t size, Use use) {
    const auto view = [&]<class Integer>(Integer /*example*/) {
        use(std::span(reinterpret_cast<Integer*>(bytes.data()), bytes.size() / sizeof(Integer)));
    };
    if (size == 1) view(std::uint8_t{});
    if (size == 2) view(std::uint16_t{});
    if (size == 4) view(std::uint32_t{});
    if (size == 8) view(std::uint64_t{});
}

std::uint8_t reversed(std::uint8_t value) { return value; }
std::uint16_t reversed(std::uint16_t value) { return __builtin_bswap16(value); }
std::uint32_t reversed(std::uint32_t value) { return __builtin_bswap32(value); }
std::uint64_t reversed(std::uint64_t value) { return __builtin_bswap64(value); }

void accumulate(std::span<std::byte> row, std::int64_t size, std::size_t stride) {
    as_integers(row, size, [stride](auto values) {
        for (std::size_t n = stride; n < values.size(); ++n) values[n] += values[n - stride];
    });
}

/// The floating-point predictor stores all first bytes of a row's samples, then all second bytes, and so on,
/// most significant first whatever the file's byte order.
void gather_bytes(std::span<std::byte> row, std::size_t size, std::vector<std::byte>& spare) {
    static_assert(std::endian::native == std::endian::little);
    spare.assign(row.begin(), row.end());
    const std::size_t samples = row.size() / size;
    for (std::size_t part = 0; part < size; ++part) {
        for (std::size_t n = 0; n < samples; ++n) row[n * size + size - 1 - part] = spare[part * samples + n];
    }
}

}  // namespace

bool inflate(std::span<const std::byte> stream, std::span<std::byte> room, std::size_t needed) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    std::size_t consumed = 0;
    std::size_t produced = 0;
    return libdeflate_zlib_decompress_ex(decompressor.get(), stream.data(), stream.size(), room.data(),
                                         room.size(), &consumed, &produced) == LIBDEFLATE_SUCCESS &&
           produced >= needed;
}

void swap_bytes(std::span<std::byte> samples, std::int64_t sample_size) {
    if (sample_size == 1) return;
    as_integers(samples, sample_size, [](auto values) {
        for (auto& value : values) value = reversed(value);
    });
}

void undo_predictor(int predictor, bool swapped, const Grid& grid, std::span<std::byte> rows) {
    if (predictor < PREDICTOR_NONE || predictor > PREDICTOR_FLOATINGPOINT) {
        throw FileError(fmt::format("predictor {} is not supported", predictor));
    }
    if (swapped && predictor != PREDICTOR_FLOATINGPOINT) swap_bytes(rows, grid.sample_size);
    if (predictor == PREDICTOR_NONE) return;

    const auto row_size = static_cast<std::size_t>(grid.row_size());
    std::vector<std::byte> spare;
    for (; !rows.empty(); rows = rows.subspan(row_size)) {
        const std::span row = rows.first(row_size);
        accumulate(row, predictor == PREDICTOR_HORIZONTAL ? grid.sample_size : 1,
                   static_cast<std::size_t>(grid.channels));
        if (predictor == PREDICTOR_FLOATINGPOINT)
            gather_bytes(row, static_cast<std::size_t>(grid.sample_size), spare);
    }
}

}  // namespace pixweld::tiff
