#include "codecs/tiff/decoding/pieces.hpp"

#include <algorithm>

namespace pixweld::tiff {
namespace {

constexpr std::int64_t wanted_piece_bytes = std::int64_t{128} << 10;
/// Up to this much memory, a page is never streamed.
constexpr std::int64_t always_whole_bytes = std::int64_t{1} << 20;
constexpr std::int64_t pieces_for_each_thread = 6;  ///< How far threads may decode ahead of the reader.

}  // namespace

PieceGrid::PieceGrid(const Layout& layout) : decoder_bytes(BlockDecoder::memory_to_decode(layout)) {
    const Grid& grid = layout.grid;
    const std::int64_t block_bytes =
        grid.image_rows(0) * std::min(grid.width, grid.image_width) * layout.pixel_size();
    const std::int64_t blocks = count_that_fits(wanted_piece_bytes, block_bytes);
    blocks_across = std::min(blocks, grid.across);
    blocks_down = std::min(blocks / blocks_across, grid.down);
    rows = blocks_down * grid.height;
    across = divide_up(grid.across, blocks_across);
    down = divide_up(grid.down, blocks_down);
    piece_bytes = blocks_across * blocks_down * block_bytes;
    whole_bytes = across * piece_bytes + decoder_bytes;
    const bool may_stream = layout.can_stream() && whole_bytes > always_whole_bytes;
    least_bytes = may_stream ? std::min(whole_bytes, BlockDecoder::memory_to_stream(layout)) : whole_bytes;
}

void PieceQueue::read(std::size_t number, const std::shared_ptr<const OpenPage>& page, std::int64_t first_row,
                      std::int64_t rows, std::byte* pixels) {
    const PieceGrid piece_grid(page->layout);
    const std::int64_t first = first_row / piece_grid.rows * piece_grid.across;
    const std::int64_t end = divide_up(first_row + rows, piece_grid.rows) * piece_grid.across;
    Lock lock(mutex_);
    seek({number, first}, page);
    request_ = {number, first_row, first_row + rows, pixels};
    requested_ = {number, end};
    try {
        for (std::int64_t piece = first; piece < end; ++piece) take(lock, {number, piece}, page->layout);
        request_ = {};
    } catch (...) {
        // Other threads may still be writing to the caller's pixels.
        request_ = {};
        ahead_budget_ = 0;
        piece_done_.wait(lock, [this] { return decoding_ == 0; });
        while (!pieces_.empty()) drop(pieces_.begin()->first);
        throw;
    }
}

bool PieceQueue::decode_ahead() {
    Lock lock(mutex_);
    helpers_.insert(std::this_thread::get_id());
    return decode_next(lock, /*needed=*/false);
}

void PieceQueue::set_decode_ahead_budget(std::int64_t bytes) {
    const Lock lock(mutex_);
    ahead_budget_ = bytes;
}

void PieceQueue::seek(Position position, const std::shared_ptr<const OpenPage>& page) {
    const bool begun = pieces_.contains(position);
    while (!pieces_.empty() && (!begun || pieces_.begin()->first < position)) drop(pieces_.begin()->first);
    if (begun) return;
    next_ = position;
    next_page_ = page;
    next_piece_grid_.emplace(page->layout);
}

void PieceQueue::take(Lock& lock, Position position, const Layout& layout) {
    if (!pieces_.contains(position)) decode_next(lock, /*needed=*/true);
    const Piece& piece = *pieces_.at(position);
    while (!piece.done) {
        if (!decode_next(lock, /*needed=*/false)) piece_done_.wait(lock);
    }
    if (piece.error) std::rethrow_exception(piece.error);

    const Request request = request_;
    const std::int64_t end = piece.first_row + piece.rows;
    if (piece.held_bytes > 0 && request.pixels != nullptr) {
        lock.unlock();
        std::byte* const left = request.pixels + piece.first_column * layout.grid.width * layout.pixel_size();
        for (std::int64_t row = std::max(piece.first_row, request.first_row);
             row < std::min(end, request.end_row); ++row) {
            std::copy_n(piece.buffer.data() + (row - piece.first_row) * piece.row_size, piece.row_size,
                        left + (row - request.first_row) * layout.row_size());
        }
        lock.lock();
    }
    if (end <= request.end_row) drop(position);
}

/// Opens the next page if `next_` is past the current one. Returns whether there is a piece to decode.
bool PieceQueue::advance_page() {
    if (next_page_ && next_.piece < next_piece_grid_->across * next_piece_grid_->down) return true;
    if (next_page_) next_ = {next_.page + 1, 0};
    next_page_ = opener_(next_.page);
    if (next_page_) next_piece_grid_.emplace(next_page_->layout);
    return next_page_ != nullptr;
}

bool PieceQueue::decode_next(Lock& lock, bool needed) {
    if ((!needed && ahead_budget_ == 0) || !advance_page()) return false;
    const std::shared_ptr<const OpenPage> page = next_page_;
    const Layout& layout = page->layout;
    const Grid& grid = layout.grid;
    const PieceGrid piece_grid = *next_piece_grid_;
    const std::int64_t top = next_.piece / piece_grid.across * piece_grid.blocks_down;
    const std::int64_t left = next_.piece % piece_grid.across * piece_grid.blocks_across;
    const std::int64_t first_row = top * grid.height;
    const std::int64_t rows = std::min(piece_grid.rows, grid.image_height - first_row);
    const bool direct = request_.pixels != nullptr && request_.page == next_.page &&
                        request_.first_row <= first_row && first_row + rows <= request_.end_row;
    const std::int64_t bytes = direct ? 0 : piece_grid.piece_bytes;
    const bool is_too_far_ahead = std::distance(pieces_.lower_bound(requested_), pieces_.end()) >=
                                  pieces_for_each_thread * (std::ssize(helpers_) + 1);
    const bool exceeds_budget = held_bytes_ + bytes + (decoding_ + 1) * piece_grid.decoder_bytes >
                                piece_grid.least_bytes + ahead_budget_;
    if (!needed && (exceeds_budget || is_too_far_ahead)) return false;

    const std::int64_t block_stride = grid.width * layout.pixel_size();
    const auto piece = std::make_shared<Piece>(Piece{
        first_row, rows, left,
        std::min(piece_grid.blocks_across * block_stride, layout.row_size() - left * block_stride), bytes});
    if (!direct && !idle_buffers_.empty()) {
        piece->buffer = std::move(idle_buffers_.back());
        idle_buffers_.pop_back();
    }
    if (idle_decoders_.empty()) idle_decoders_.push_back(std::make_unique<BlockDecoder>(file_));
    std::unique_ptr<BlockDecoder> decoder = std::move(idle_decoders_.back());
    idle_decoders_.pop_back();
    std::byte* pixels =
        direct ? request_.pixels + (first_row - request_.first_row) * layout.row_size() + left * block_stride
               : nullptr;
    pieces_.emplace(next_, piece);
    ++next_.piece;
    held_bytes_ += bytes;
    ++decoding_;

    lock.unlock();
    try {
        if (!direct) pixels = piece->buffer.reserve(static_cast<std::size_t>(bytes));
        const std::int64_t row_stride = direct ? layout.row_size() : piece->row_size;
        for (std::int64_t y = 0; y * grid.height < rows; ++y) {
            for (std::int64_t x = 0; x * block_stride < piece->row_size; ++x)
                decoder->decode(*page, top + y, left + x,
                                pixels + y * grid.height * row_stride + x * block_stride, row_stride);
        }
    } catch (...) {
        piece->error = std::current_exception();
    }
    lock.lock();
    --decoding_;
    piece->done = true;
    piece_done_.notify_all();
    if (!piece->error) idle_decoders_.push_back(std::move(decoder));
    return true;
}

void PieceQueue::drop(Position position) {
    const std::shared_ptr<Piece> piece = pieces_.extract(position).mapped();
    held_bytes_ -= piece->held_bytes;
    if (piece->done && piece->held_bytes > 0) idle_buffers_.push_back(std::move(piece->buffer));
}

}  // namespace pixweld::tiff
