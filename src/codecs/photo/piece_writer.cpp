#include "codecs/photo/piece_writer.hpp"

#include "core/numbers.hpp"

namespace pixweld::photo {
namespace {

/// Half the size of a band on the CPU. Smaller pieces would compress worse.
constexpr std::int64_t piece_bytes = 128 << 10;

}  // namespace

PieceWriter::PieceWriter(const Page& page, std::int64_t min_rows)
    : height_(page.height),
      row_size_(page.row_size()),
      piece_rows_(count_that_fits(piece_bytes, min_rows * static_cast<std::int64_t>(row_size_)) * min_rows),
      pieces_(divide_up(height_, piece_rows_)) {}

std::uint64_t PieceWriter::memory_for(std::size_t /*page*/) const {
    // A piece exists three times: gathered, filtered and encoded.
    return 3 * rows_in(0) * row_size_;
}

void PieceWriter::prepare(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows,
                          std::byte* pixels) {
    for (std::int64_t index = divide_up(first_row, piece_rows_); index < pieces_; ++index) {
        const std::int64_t before = index * piece_rows_ - first_row;
        if (before + rows_in(index) > rows) return;
        Piece piece = encode(index, rows_in(index), pixels + before * row_size_);
        const std::lock_guard lock(mutex_);
        prepared_.emplace(index, std::move(piece));
    }
}

void PieceWriter::write(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    for (std::int64_t row = first_row, count = 0; row < first_row + rows; row += count) {
        const std::int64_t index = row / piece_rows_;
        const std::int64_t before = row % piece_rows_;
        const std::int64_t whole = rows_in(index);
        count = std::min(whole - before, first_row + rows - row);
        std::byte* piece = pixels + (row - first_row) * row_size_;
        if (count < whole) {
            std::copy_n(piece, count * row_size_, gathered_.reserve(whole * row_size_) + before * row_size_);
            piece = gathered_.data();
        }
        if (before + count == whole) append(whole, prepared_or_encoded(index, piece));
    }
}

std::int64_t PieceWriter::rows_in(std::int64_t index) const {
    return std::min(piece_rows_, height_ - index * piece_rows_);
}

PieceWriter::Piece PieceWriter::prepared_or_encoded(std::int64_t index, std::byte* pixels) {
    {
        const std::lock_guard lock(mutex_);
        if (auto found = prepared_.extract(index)) return std::move(found.mapped());
    }
    return encode(index, rows_in(index), pixels);
}

}  // namespace pixweld::photo
