#include "codecs/tiff/writing/block_writer.hpp"

#include <numeric>

#include "core/formats.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Calls `use` for each row of blocks that the given rows touch, with its number, the count of its rows
/// before them, the count among them, and a pointer to the first of those.
template <class Use>
void for_block_rows(const Grid& grid, std::int64_t first_row, std::int64_t rows, std::byte* pixels, Use use) {
    for (std::int64_t row = first_row, count = 0; row < first_row + rows; row += count) {
        count = std::min(grid.height - row % grid.height, first_row + rows - row);
        use(row / grid.height, row % grid.height, count, pixels + (row - first_row) * grid.image_row_size());
    }
}

}  // namespace

std::int64_t BlockWriter::row_multiple(const Page& page) {
    const PageEncoder encoder(page);
    return encoder.compresses() || !encoder.grid().holds_rows() ? encoder.grid().height : 1;
}

std::uint64_t BlockWriter::memory_for(const Page& page) {
    const PageEncoder encoder(page);
    const Grid& grid = encoder.grid();
    const std::int64_t block = grid.holds_rows() ? 0 : encoder.memory_to_extract();
    // One row of blocks is gathered while the previous one and its compressed form are still held.
    const std::int64_t rows =
        encoder.compresses() ? std::min<std::int64_t>(grid.down + 1, 3) * grid.image_rows(0) : 0;
    return static_cast<std::uint64_t>(block + rows * grid.image_row_size());
}

std::uint64_t BlockWriter::kept_memory_for(const Page& page) {
    const PageEncoder encoder(page);
    const Grid& grid = encoder.grid();
    return static_cast<std::uint64_t>(encoder.compresses() ? grid.image_rows(0) * grid.image_row_size()
                                                           : grid.height * grid.row_size());
}

void BlockWriter::prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    if (!encoder_.compresses()) return;
    encode(first_row, rows, pixels);
    const std::lock_guard lock(mutex_);
    prepared_.insert(first_row);
}

void BlockWriter::write(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    if (first_row == 0) begin();
    if (!encoder_.compresses()) return write_uncompressed(first_row, rows, pixels);
    if (take(prepared_, first_row).empty()) encode(first_row, rows, pixels);
    for_block_rows(encoder_.grid(), first_row, rows, pixels,
                   [&](std::int64_t row, std::int64_t before, std::int64_t count, std::byte* /*part*/) {
                       if (before + count == encoder_.grid().image_rows(row)) append(row);
                   });
}

void BlockWriter::begin() {
    const Grid& grid = encoder_.grid();
    const auto blocks = static_cast<std::size_t>(grid.planes * grid.down * grid.across);
    if (blocks > max_extent) throw FileError("the result is past the limit of 2^31 - 1 strips or tiles");
    locations_ = {std::vector<std::uint64_t>(blocks), std::vector<std::uint64_t>(blocks)};
    for (std::size_t n = 0; n < blocks && !encoder_.compresses(); ++n) {
        const std::int64_t rows =
            grid.tiled ? grid.height : grid.image_rows(static_cast<std::int64_t>(n) % grid.down);
        locations_.sizes[n] = static_cast<std::uint64_t>(rows * encoder_.packed_row_size());
        locations_.offsets[n] = file_.claim(locations_.sizes[n]);
    }
}

/// The padding below the last tiles is never written, and so is zero.
void BlockWriter::write_uncompressed(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    const Grid& grid = encoder_.grid();
    const auto write_part = [&](std::int64_t row, std::int64_t before, std::int64_t count, std::byte* part) {
        const auto skipped = static_cast<std::uint64_t>(before * encoder_.packed_row_size());
        for (int plane = 0; plane < grid.planes; ++plane) {
            for (std::int64_t column = 0; column < grid.across; ++column) {
                file_.file.write(locations_.offsets[grid.index(plane, row, column)] + skipped,
                                 encoder_.extract_block(part, plane, column, count, count, scratch_));
            }
        }
    };
    if (grid.holds_rows()) return write_part(0, first_row, rows, pixels);
    for_block_rows(grid, first_row, rows, pixels, write_part);
}

void BlockWriter::encode(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    const Grid& grid = encoder_.grid();
    for_block_rows(grid, first_row, rows, pixels,
                   [&](std::int64_t row, std::int64_t before, std::int64_t count, std::byte* part) {
                       Buffer whole;
                       if (count < grid.image_rows(row)) {
                           whole = gather(row, before, count, part);
                           part = whole.data();
                       }
                       if (part == nullptr) return;
                       EncodedRow encoded = encoder_.encode(row, part);
                       const std::lock_guard lock(mutex_);
                       encoded_.emplace(row, std::move(encoded));
                   });
}

Buffer BlockWriter::gather(std::int64_t row, std::int64_t before, std::int64_t count, const std::byte* part) {
    const Grid& grid = encoder_.grid();
    const std::int64_t all = grid.image_rows(row);
    const std::lock_guard lock(mutex_);
    Gathered& gathered = gathered_[row];
    gathered.pixels.reserve(static_cast<std::size_t>(all * grid.image_row_size()));
    std::copy_n(part, count * grid.image_row_size(), gathered.pixels.data() + before * grid.image_row_size());
    gathered.rows += count;
    return gathered.rows == all ? std::move(gathered_.extract(row).mapped().pixels) : Buffer();
}

void BlockWriter::append(std::int64_t row) {
    const Grid& grid = encoder_.grid();
    const EncodedRow encoded = std::move(take(encoded_, row).mapped());
    const std::size_t total = std::reduce(encoded.sizes.begin(), encoded.sizes.end());
    std::uint64_t offset = file_.claim(total);
    file_.file.write(offset, {encoded.bytes.data(), total});
    auto size = encoded.sizes.begin();
    for (int plane = 0; plane < grid.planes; ++plane) {
        for (std::int64_t column = 0; column < grid.across; ++column, offset += *size++) {
            locations_.offsets[grid.index(plane, row, column)] = offset;
            locations_.sizes[grid.index(plane, row, column)] = *size;
        }
    }
}

}  // namespace pixweld::tiff
