// The Reader of TIFF files. For each page it chooses between decoding whole blocks in parallel (PieceQueue)
// and streaming them in less memory (BlockDecoder::stream).
#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "codecs/tiff/decoding/pieces.hpp"
#include "codecs/tiff/reading/file_index.hpp"
#include "codecs/tiff/tiff.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Whole blocks decode faster, and on many threads. Past this size that is not worth their memory.
constexpr std::int64_t max_whole_block = std::int64_t{32} << 20;

std::uint64_t least_memory(const Layout& layout) {
    return static_cast<std::uint64_t>(layout.codec == COMPRESSION_NONE
                                          ? BlockDecoder::memory_to_stream(layout)
                                          : PieceGrid(layout).least_bytes);
}

/// Whether whole blocks take no more memory than streams would.
bool pieces_take_least_memory(const Layout& layout) {
    const PieceGrid piece_grid(layout);
    return layout.codec != COMPRESSION_NONE && piece_grid.whole_bytes == piece_grid.least_bytes;
}

class TiffReader final : public Reader {
public:
    explicit TiffReader(std::shared_ptr<const platform::File> file)
        : file_(std::move(file)),
          handle_(*file_),
          index_(scan_ifds(handle_)),
          pieces_(*file_, [this](std::size_t page) { return open_ahead(page); }) {}

    const Contents& contents() const override { return index_.contents; }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        if (rows <= 0) return;
        if (!page_ || page != page_number_) open_page(page);
        if (!streaming_decoder_) return pieces_.read(page, page_, first_row, rows, pixels);
        try {
            streaming_decoder_->stream(*page_, first_row, rows, pixels);
        } catch (...) {
            page_.reset();
            throw;
        }
    }

    void read_mask(std::size_t page, std::int64_t first_row, std::int64_t rows, std::uint8_t* mask) override {
        if (rows <= 0) return;
        if (!mask_ || page != mask_number_) {
            mask_ = open(index_.masks.at(page));
            mask_number_ = page;
            mask_streaming_decoder_.emplace(*file_);
            mask_pieces_.emplace(*file_, [](std::size_t /*page*/) { return nullptr; });
        }
        auto* const bytes = reinterpret_cast<std::byte*>(mask);
        if (pieces_take_least_memory(mask_->layout))
            return mask_pieces_->read(page, mask_, first_row, rows, bytes);
        try {
            mask_streaming_decoder_->stream(*mask_, first_row, rows, bytes);
        } catch (...) {
            mask_.reset();
            throw;
        }
    }

    /// Reports only the pages that were read, as decoding ahead may have met flaws in others.
    Findings decoding_findings() const override {
        Findings findings;
        for (std::size_t page = 0; page < was_read_.size(); ++page) {
            if (was_read_[page]) report_repairs(index_.pages[page], findings);
        }
        for (const auto& [page, mask] : index_.masks) report_repairs(mask, findings);
        return findings;
    }

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        read(page, first_row, rows, nullptr);
    }

    bool decode_ahead() override { return pieces_.decode_ahead(); }

    void set_decode_ahead_budget(std::uint64_t bytes) override {
        ahead_budget_ = static_cast<std::int64_t>(std::min(bytes, std::uint64_t{1} << 60));
        pieces_.set_decode_ahead_budget(ahead_budget_);
    }

    std::uint64_t memory_for(std::size_t page) const override {
        const auto mask = index_.masks.find(page);
        return least_memory(layout_of(page)) +
               (mask == index_.masks.end() ? 0 : least_memory(*mask->second.layout));
    }

private:
    const Layout& layout_of(std::size_t page) const { return *index_.pages[page].layout; }

    void report_repairs(const StoredImage& image, Findings& findings) const {
        if (!repairs_.has_any(image.directory)) return;
        findings.lose(
            is_fax(image.layout->codec)
                ? "its fax data has damaged lines, which are padded or cut to the width of the page"
                : "its JPEG data has spare bytes, which are skipped, so the picture may be damaged");
    }

    /// Whole blocks are used if the memory that they need beyond streaming fits in the budget for decoding
    /// ahead.
    bool is_read_in_pieces(const Layout& layout) const {
        if (layout.codec == COMPRESSION_NONE) return false;
        const PieceGrid piece_grid(layout);
        const std::int64_t extra = piece_grid.whole_bytes - piece_grid.least_bytes;
        const bool huge = layout.size_of_rows(0, layout.grid.height) * layout.grid.planes > max_whole_block;
        return extra == 0 || (!huge && extra <= ahead_budget_);
    }

    void open_page(std::size_t page) {
        page_ = open(index_.pages[page]);
        page_number_ = page;
        was_read_[page] = true;
        streaming_decoder_.reset();
        if (!is_read_in_pieces(page_->layout)) streaming_decoder_.emplace(*file_);
    }

    std::shared_ptr<const OpenPage> open(const StoredImage& stored) {
        const std::lock_guard lock(opening_);
        handle_.select_directory(stored.directory);
        std::vector<Extent> extents = read_extents(handle_, *stored.layout);
        for (Extent& extent : extents) extent.offset += stored.shift;
        return std::make_shared<OpenPage>(
            OpenPage{*stored.layout, std::move(extents), stored.directory, repairs_});
    }

    /// The PieceQueue's Opener.
    std::shared_ptr<const OpenPage> open_ahead(std::size_t page) {
        try {
            return page < index_.pages.size() && is_read_in_pieces(layout_of(page)) ? open(index_.pages[page])
                                                                                    : nullptr;
        } catch (const FileError&) {
            return nullptr;  // Whoever reads the page will meet the same error.
        }
    }

    std::shared_ptr<const platform::File> file_;
    std::mutex opening_;  ///< Guards the handle.
    Handle handle_;
    const FileIndex index_;
    Repairs repairs_;
    std::vector<bool> was_read_ = std::vector<bool>(index_.pages.size());
    std::atomic<std::int64_t> ahead_budget_ = 0;
    PieceQueue pieces_;

    std::size_t page_number_ = 0;
    std::shared_ptr<const OpenPage> page_;
    std::optional<BlockDecoder> streaming_decoder_;  ///< Set unless the page is read in pieces.

    // A mask is small and quick to decode, so the thread that reads it does that alone, in the least memory.
    std::size_t mask_number_ = 0;
    std::shared_ptr<const OpenPage> mask_;
    std::optional<BlockDecoder> mask_streaming_decoder_;
    std::optional<PieceQueue> mask_pieces_;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<TiffReader>(std::move(file));
}

}  // namespace pixweld::tiff
