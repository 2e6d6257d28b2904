#include "codecs/tiff/writing/page_encoder.hpp"

#include <tiff.h>

#include <cstring>

#include "codecs/packed_samples.hpp"
#include "codecs/tiff/writing/storage.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

/// Compressed strips are small enough that a band of a downscaled image still holds a whole one.
std::int64_t strip_height_for(const Page& page) {
    const int codec = page.storage.codec;
    const std::size_t bytes = stored_bits(page) == 1      ? 256 << 10
                              : codec == COMPRESSION_NONE ? 128 << 10
                                                          : 64 << 10;
    // Each plane has strips of its own, and a strip costs time and room however short it is.
    constexpr std::size_t least_plane_bytes = 8 << 10;
    const std::size_t planes = page.storage.planar ? static_cast<std::size_t>(page.format.channels) : 1;
    const auto rows = static_cast<std::int64_t>(
        count_that_fits(std::max(bytes, planes * least_plane_bytes), page.row_size()));
    constexpr std::int64_t jpeg_rows = 16, tallest_jpeg = 4096;
    return codec == COMPRESSION_JPEG ? round_up(std::min(rows, tallest_jpeg), jpeg_rows) : rows;
}

BlockCoding coding_of(const Page& page, const Grid& grid) {
    const Storage& storage = page.storage;
    constexpr int full_chroma_quality = 90;
    const bool is_ycbcr = storage.codec == COMPRESSION_JPEG && page.rgb && page.format.channels == 3;
    return {storage.codec,   grid.width,
            grid.channels,   stored_bits(page),
            storage.quality, !is_ycbcr ? 0 : storage.quality >= full_chroma_quality ? 1 : 2};
}

/// Subtracts from each sample the one that lies `distance` bytes before it.
template <class Integer>
void subtract_earlier(std::span<std::byte> row, std::size_t distance) {
    // This works backwards, so that what is subtracted is still unchanged, and in pieces of a fixed size,
    // which the compiler vectorises.
    std::size_t end = row.size();
    const auto subtract = [&]<std::size_t Size>(std::array<Integer, Size> later) {
        std::array<Integer, Size> earlier;
        for (; end >= distance + sizeof later; end -= sizeof later) {
            std::byte* const piece = &row[end - sizeof later];
            std::memcpy(later.data(), piece, sizeof later);
            std::memcpy(earlier.data(), piece - distance, sizeof later);
            for (std::size_t n = 0; n < Size; ++n) later[n] -= earlier[n];
            std::memcpy(piece, later.data(), sizeof later);
        }
    };
    subtract(std::array<Integer, 16 / sizeof(Integer)>{});
    subtract(std::array<Integer, 1>{});
}

/// Reorders a row for the floating-point predictor: all the most significant bytes first, then all the next,
/// and so on.
void group_bytes(std::span<std::byte> row, std::size_t size, Buffer& scratch) {
    const std::byte* const samples = scratch.reserve(row.size());
    std::ranges::copy(row, scratch.data());
    const std::size_t count = row.size() / size;
    for (std::size_t part = 0; part < size; ++part) {
        for (std::size_t n = 0; n < count; ++n) row[part * count + n] = samples[n * size + size - 1 - part];
    }
}

/// In wide pixels each sample of a plane lies in a cache line of its own, so a pass for each plane would take
/// time in the square of their number. Instead, one pass takes this many bytes of each pixel.
constexpr std::int64_t plane_group_bytes = 16;

bool extracts_in_groups(const Grid& grid) {
    return grid.planes > 1 && grid.planes * grid.sample_size > 3 * plane_group_bytes;
}

}  // namespace

PageEncoder::PageEncoder(const Page& page)
    : grid_(page, strip_height_for(page)),
      coding_(coding_of(page, grid_)),
      predictor_(!page.storage.uses_predictor ? PREDICTOR_NONE
                 : is_float(page.format.type) ? PREDICTOR_FLOATINGPOINT
                                              : PREDICTOR_HORIZONTAL),
      preserves_rows_(compresses() && !page.overviews.factors.empty()) {}

bool PageEncoder::compresses() const { return coding_.codec != COMPRESSION_NONE; }

std::int64_t PageEncoder::packed_row_size() const { return coding_.row_size(); }

std::span<std::byte> PageEncoder::extract_block(std::byte* pixels, int plane, std::int64_t column,
                                                std::int64_t rows, std::int64_t padded_rows,
                                                BlockBuffers& scratch) const {
    const auto size = static_cast<std::size_t>(padded_rows * grid_.row_size());
    const bool copies = !grid_.holds_rows() || preserves_rows_;
    const std::span block(copies ? scratch.block.reserve(size) : pixels, size);
    if (copies) {
        const std::int64_t columns = std::min(grid_.width, grid_.image_width - column * grid_.width);
        const bool has_padding = rows < padded_rows || columns < grid_.width;
        if (has_padding) std::memset(block.data(), 0, size);
        copy_block(pixels, plane, column, rows, scratch);
        if (has_padding && coding_.codec == COMPRESSION_JPEG) extend_edges(block, columns, rows);
    }
    const auto sample_size = static_cast<std::size_t>(grid_.sample_size);
    if (coding_.bits == 8 * grid_.sample_size) return block;
    return pack_samples(block, static_cast<std::size_t>(grid_.row_size()), sample_size, coding_.bits);
}

std::int64_t PageEncoder::memory_to_extract() const {
    return grid_.height * grid_.row_size() +
           (extracts_in_groups(grid_) ? grid_.image_rows(0) * grid_.image_width * plane_group_bytes : 0);
}

void PageEncoder::copy_block(const std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                             BlockBuffers& scratch) const {
    if (!extracts_in_groups(grid_))
        return grid_.from_image(pixels, plane, column, rows, scratch.block.data());
    Grid group = grid_;
    group.planes = static_cast<int>(plane_group_bytes / grid_.sample_size);
    // The last group overlaps the one before it, so that it is full too.
    const int first = std::min(plane - plane % group.planes, grid_.planes - group.planes);
    const std::int64_t count = rows * grid_.image_width;
    std::byte* const samples = scratch.group.reserve(static_cast<std::size_t>(count * plane_group_bytes));
    if (plane % group.planes == 0 && column == 0) {
        const std::byte* const source = pixels + first * grid_.sample_size;
        const std::int64_t pixel_stride = grid_.planes * grid_.sample_size;
        for (std::int64_t n = 0; n < count; ++n)
            std::memcpy(samples + n * plane_group_bytes, source + n * pixel_stride, plane_group_bytes);
    }
    group.from_image(samples, plane - first, column, rows, scratch.block.data());
}

void PageEncoder::extend_edges(std::span<std::byte> block, std::int64_t columns, std::int64_t rows) const {
    const std::int64_t row_size = grid_.row_size();
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t at = row * row_size + columns * grid_.channels; at < (row + 1) * row_size; ++at)
            block[at] = block[at - grid_.channels];
    }
    for (std::int64_t at = rows * row_size; at < std::ssize(block); ++at) block[at] = block[at - row_size];
}

void PageEncoder::apply_predictor(std::span<std::byte> block) const {
    const auto row_size = static_cast<std::size_t>(grid_.row_size());
    const auto size = static_cast<std::size_t>(predictor_ == PREDICTOR_HORIZONTAL ? grid_.sample_size : 1);
    const auto subtract = size == 1   ? subtract_earlier<std::uint8_t>
                          : size == 2 ? subtract_earlier<std::uint16_t>
                                      : subtract_earlier<std::uint32_t>;
    Buffer scratch;
    for (; !block.empty(); block = block.subspan(row_size)) {
        if (predictor_ == PREDICTOR_FLOATINGPOINT)
            group_bytes(block.first(row_size), static_cast<std::size_t>(grid_.sample_size), scratch);
        subtract(block.first(row_size), size * static_cast<std::size_t>(grid_.channels));
    }
}

EncodedRow PageEncoder::encode(std::int64_t row, std::byte* pixels) const {
    const std::int64_t rows = grid_.image_rows(row);
    const std::int64_t padded_rows = grid_.tiled ? grid_.height : rows;
    const std::size_t bound = compressed_bound(coding_, padded_rows);
    EncodedRow encoded{Buffer(bound * static_cast<std::size_t>(grid_.planes * grid_.across))};
    std::byte* next = encoded.bytes.data();
    BlockBuffers scratch;
    for (int plane = 0; plane < grid_.planes; ++plane) {
        for (std::int64_t column = 0; column < grid_.across; ++column) {
            const std::span block = extract_block(pixels, plane, column, rows, padded_rows, scratch);
            if (predictor_ != PREDICTOR_NONE) apply_predictor(block);
            encoded.sizes.push_back(compress_block(coding_, block, {next, bound}));
            next += encoded.sizes.back();
        }
    }
    return encoded;
}

}  // namespace pixweld::tiff
