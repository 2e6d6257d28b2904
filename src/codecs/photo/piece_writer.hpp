// The base of the PNG and baseline JPEG writers. It divides one page into pieces of a fixed number of rows,
// which a subclass encodes independently. Threads can therefore share the work, and the file is the same
// however the rows arrive.
#pragma once

#include <map>
#include <mutex>

#include "codecs/codec.hpp"
#include "core/buffer.hpp"

namespace pixweld::photo {

class PieceWriter : public Writer {
public:
    std::int64_t row_multiple(std::size_t /*page*/) const final { return piece_rows_; }
    std::uint64_t memory_for(std::size_t page) const final;
    void prepare(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) final;
    void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) final;

protected:
    struct Piece {
        std::string bytes;
        std::uint32_t checksum = 0;  ///< For PNG: the Adler-32 of the piece's uncompressed bytes.
    };

    /// The height of a piece is a multiple of `min_rows`.
    PieceWriter(const Page& page, std::int64_t min_rows);

    /// Encodes piece number `index`. Any thread may call it, and it may overwrite `pixels`.
    virtual Piece encode(std::int64_t index, std::int64_t rows, std::byte* pixels) const = 0;

    /// Writes an encoded piece. Pieces arrive in order.
    virtual void append(std::int64_t rows, const Piece& piece) = 0;

    const std::int64_t height_;
    const std::size_t row_size_;
    const std::int64_t piece_rows_;  ///< The height of every piece but the last.
    const std::int64_t pieces_;

private:
    std::int64_t rows_in(std::int64_t index) const;
    Piece prepared_or_encoded(std::int64_t index, std::byte* pixels);

    std::mutex mutex_;
    std::map<std::int64_t, Piece> prepared_;  ///< The pieces that `prepare` has encoded, by index.
    Buffer gathered_;                         ///< Collects a piece whose rows arrive in several writes.
};

}  // namespace pixweld::photo
