// Decodes the blocks of a file on as many threads as offer, for one reader that takes rows in order.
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
struct Cut {
    explicit Cut(const Layout& layout);

    std::int64_t blocks_across;  ///< In a piece.
    std::int64_t blocks_down;
    std::int64_t rows;    ///< Of pixels in a piece.
    std::int64_t across;  ///< Pieces in the page.
    std::int64_t down;
    std::int64_t piece_bytes;
    std::int64_t decoder_bytes;
    std::int64_t
        whole_bytes;  ///< For one thread: a row of pieces, which may be read in parts, and a decoder.
    std::int64_t least_bytes;  ///< That, or less if the page streams instead.
};

/// Pieces are begun strictly in the order in which they are read. One that lies within the rows being read is
/// decoded straight into them, and any other into a buffer of its own.
class PieceQueue {
public:
    /// Gives null for a page that is past the last, or not to be read in pieces.
    using Opener = std::function<std::shared_ptr<const OpenPage>(std::size_t page)>;

    PieceQueue(const platform::File& file, Opener opener) : file_(file), opener_(std::move(opener)) {}

    /// As a Reader's, but with no `pixels` it only checks the rows.
    void read(std::size_t number, const std::shared_ptr<const OpenPage>& page, std::int64_t first_row,
              std::int64_t rows, std::byte* pixels);

    /// Decodes the next piece, if that keeps within the allowance on top of the least bytes.
    bool work_ahead();
    void allow_ahead(std::int64_t bytes);

private:
    struct Position {
        std::size_t page = 0;
        std::int64_t piece = 0;  ///< Row by row.

        auto operator<=>(const Position&) const = default;
    };

    struct Piece {
        std::int64_t first_row = 0;
        std::int64_t rows = 0;
        std::int64_t first_column = 0;  ///< Of blocks.
        std::int64_t row_size = 0;
        std::int64_t held_bytes = 0;  ///< 0 if it goes straight to the reader.
        Buffer buffer;
        bool done = false;
        std::exception_ptr error;
    };

    struct Request {
        std::size_t page = 0;
        std::int64_t first_row = 0;
        std::int64_t end_row = 0;
        std::byte* pixels = nullptr;
    };

    using Lock = std::unique_lock<std::mutex>;

    void seek(Position position, const std::shared_ptr<const OpenPage>& page);
    void take(Lock& lock, Position position, const Layout& layout);
    bool decode_next(Lock& lock, bool needed);
    bool turn_page();
    void drop(Position position);

    const platform::File& file_;
    Opener opener_;

    std::mutex mutex_;
    std::condition_variable piece_done_;
    std::map<Position, std::shared_ptr<Piece>> pieces_;  ///< Begun, and not yet read to their end.
    Request request_;
    Position requested_;  ///< The end of the last request.
    Position next_;
    std::shared_ptr<const OpenPage> next_page_;  ///< Null until it is opened.
    std::optional<Cut> next_cut_;

    std::int64_t allowance_ = 0;
    std::int64_t held_bytes_ = 0;
    int decoding_ = 0;
    std::set<std::thread::id> helpers_;
    std::vector<std::unique_ptr<BlockDecoder>> idle_decoders_;
    std::vector<Buffer> idle_buffers_;
};

}  // namespace pixweld::tiff
