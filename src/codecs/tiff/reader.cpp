#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "codecs/tiff/decoding/pieces.hpp"
#include "codecs/tiff/survey.hpp"
#include "codecs/tiff/tiff.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Whole blocks decode faster, and on many threads. Past this size that is not worth their memory.
constexpr std::int64_t max_whole_block = std::int64_t{32} << 20;

class TiffReader final : public Reader {
public:
    explicit TiffReader(std::shared_ptr<const platform::File> file)
        : file_(std::move(file)),
          handle_(*file_),
          survey_(survey(handle_, file_->size())),
          pieces_(*file_, [this](std::size_t page) { return open_ahead(page); }) {}

    const Contents& contents() const override { return survey_.contents; }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        if (rows <= 0) return;
        if (!page_ || page != number_) turn_to(page);
        if (!streams_) return pieces_.read(page, page_, first_row, rows, pixels);
        try {
            streams_->stream(*page_, first_row, rows, pixels);
        } catch (...) {
            page_.reset();
            throw;
        }
    }

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        read(page, first_row, rows, nullptr);
    }

    bool work_ahead() override { return pieces_.work_ahead(); }

    void allow_ahead(std::uint64_t bytes) override {
        allowance_ = static_cast<std::int64_t>(std::min(bytes, std::uint64_t{1} << 60));
        pieces_.allow_ahead(allowance_);
    }

    std::uint64_t memory_for(std::size_t page) const override {
        const Layout& layout = layout_of(page);
        return static_cast<std::uint64_t>(layout.codec == COMPRESSION_NONE
                                              ? BlockDecoder::memory_to_stream(layout)
                                              : Cut(layout).least_bytes);
    }

private:
    const Layout& layout_of(std::size_t page) const { return *survey_.pages[page].layout; }

    /// What whole blocks need beyond the least comes out of the allowance.
    bool is_read_in_pieces(const Layout& layout) const {
        if (layout.codec == COMPRESSION_NONE) return false;
        const Cut cut(layout);
        const std::int64_t extra = cut.whole_bytes - cut.least_bytes;
        const bool huge = layout.size_of_rows(0, layout.grid.height) * layout.grid.planes > max_whole_block;
        return extra == 0 || (!huge && extra <= allowance_);
    }

    void turn_to(std::size_t page) {
        page_ = open(page);
        number_ = page;
        streams_.reset();
        if (!is_read_in_pieces(page_->layout)) streams_.emplace(*file_);
    }

    std::shared_ptr<const OpenPage> open(std::size_t page) {
        const StoredPage& stored = survey_.pages[page];
        const std::lock_guard lock(opening_);
        handle_.turn_to(stored.layout->directory);
        std::vector<Extent> extents = read_extents(handle_, *stored.layout);
        for (Extent& extent : extents) extent.offset += stored.shift;
        return std::make_shared<OpenPage>(OpenPage{*stored.layout, std::move(extents)});
    }

    std::shared_ptr<const OpenPage> open_ahead(std::size_t page) {
        try {
            return page < survey_.pages.size() && is_read_in_pieces(layout_of(page)) ? open(page) : nullptr;
        } catch (const FileError&) {
            return nullptr;  // Whoever reads the page will meet the same error.
        }
    }

    std::shared_ptr<const platform::File> file_;
    std::mutex opening_;  ///< Guards the handle.
    Handle handle_;
    const Survey survey_;
    std::atomic<std::int64_t> allowance_ = 0;
    PieceQueue pieces_;

    std::size_t number_ = 0;
    std::shared_ptr<const OpenPage> page_;
    std::optional<BlockDecoder> streams_;  ///< Unless the page is read in pieces.
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<TiffReader>(std::move(file));
}

}  // namespace pixweld::tiff
