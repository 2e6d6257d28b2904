// Decodes a file's blocks in parallel, for one reader that takes rows in order. Any thread that calls
// `decode_ahead` helps, within a memory budget. One thread at a time may call `read`.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "codecs/tiff/decoding/block_decoder.hpp"

namespace pixweld::tiff {

/// How a page is divided into pieces: rectangles of enough blocks to be worth handing to a thread.
struct PieceGrid {
    explicit PieceGrid(const Layout& layout);

    std::int64_t blocks_across;  ///< The size of a piece in blocks.
    std::int64_t blocks_down;
    std::int64_t rows;    ///< The rows of pixels in a piece.
    std::int64_t across;  ///< The size of the page in pieces.
    std::int64_t down;
    std::int64_t piece_bytes;    ///< The decoded size of a piece.
    std::int64_t decoder_bytes;  ///< The memory of one BlockDecoder.
    /// The memory that one thread needs: a row of pieces, which may be read in parts, and a decoder.
    std::int64_t whole_bytes;
    std::int64_t least_bytes;  ///< `whole_bytes`, or less if streaming the page takes less.
};

/// Pieces are started strictly in the order in which they are read. One that lies within the rows being read
/// is decoded straight into them, and any other into a buffer of its own.
class PieceQueue {
public:
    /// Opens a page for decoding ahead. Returns null if it is past the last, or is not to be read in pieces.
    using Opener = std::function<std::shared_ptr<const OpenPage>(std::size_t page)>;

    PieceQueue(const platform::File& file, Opener opener) : file_(file), opener_(std::move(opener)) {}

    /// Like Reader::read, but with null `pixels` it only verifies the rows.
    void read(std::size_t number, const std::shared_ptr<const OpenPage>& page, std::int64_t first_row,
              std::int64_t rows, std::byte* pixels);

    /// Decodes the next piece, if that stays within the budget on top of PieceGrid::least_bytes.
    bool decode_ahead();
    void set_decode_ahead_budget(std::int64_t bytes);

private:
    struct Position {
        std::size_t page = 0;
        std::int64_t piece = 0;  ///< Pieces are numbered row by row.

        auto operator<=>(const Position&) const = default;
    };

    struct Piece {
        std::int64_t first_row = 0;
        std::int64_t rows = 0;
        std::int64_t first_column = 0;  ///< Counted in blocks.
        std::int64_t row_size = 0;
        std::int64_t held_bytes = 0;  ///< 0 if the piece is decoded straight into the reader's rows.
        Buffer buffer;
        bool done = false;
        std::exception_ptr error;
    };

    /// The arguments of the `read` that is in progress.
    struct Request {
        std::size_t page = 0;
        std::int64_t first_row = 0;
        std::int64_t end_row = 0;
        std::byte* pixels = nullptr;
    };

    using Lock = std::unique_lock<std::mutex>;

    /// Drops the pieces before `position`. If that piece has not been started, drops all and restarts there.
    void seek(Position position, const std::shared_ptr<const OpenPage>& page);
    /// Waits for a piece, decoding further ones meanwhile, and copies its requested rows to the caller.
    void take(Lock& lock, Position position, const Layout& layout);
    /// Decodes the piece at `next_`, and unlocks meanwhile. Unless the reader is waiting for it (`needed`),
    /// it does so only within the budget. Returns whether it did.
    bool decode_next(Lock& lock, bool needed);
    bool advance_page();
    void drop(Position position);

    const platform::File& file_;
    Opener opener_;

    std::mutex mutex_;
    std::condition_variable piece_done_;
    std::map<Position, std::shared_ptr<Piece>> pieces_;  ///< The pieces that are started but not fully read.
    Request request_;
    Position requested_;                         ///< The end of the last request.
    Position next_;                              ///< The next piece to start.
    std::shared_ptr<const OpenPage> next_page_;  ///< Null until it is opened.
    std::optional<PieceGrid> next_piece_grid_;

    std::int64_t ahead_budget_ = 0;
    std::int64_t held_bytes_ = 0;
    int decoding_ = 0;                   ///< The number of pieces that are being decoded.
    std::set<std::thread::id> helpers_;  ///< The threads that have called `decode_ahead`.
    std::vector<std::unique_ptr<BlockDecoder>> idle_decoders_;
    std::vector<Buffer> idle_buffers_;
};

}  // namespace pixweld::tiff
