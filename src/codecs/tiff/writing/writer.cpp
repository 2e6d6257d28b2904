// The Writer of TIFF files. A PageWriter writes each page's blocks, and then either TiffFileLayout or
// `write_cloud_optimized` completes the file.
#include <map>
#include <mutex>

#include "codecs/tiff/tiff.hpp"
#include "codecs/tiff/writing/cloud_optimized.hpp"
#include "codecs/tiff/writing/file_layout.hpp"
#include "codecs/tiff/writing/page_writer.hpp"
#include "codecs/tiff/writing/storage.hpp"

namespace pixweld::tiff {
namespace {

/// A scratch file for blocks whose offsets in the output are not known yet.
struct ScratchBlocks {
    explicit ScratchBlocks(const Output& output) : file(output.scratch_path()) {}

    platform::NewFile file;
    BlockFile blocks{file};
};

class TiffWriter final : public Writer {
public:
    TiffWriter(Output& output, std::vector<Page> pages, Findings& findings)
        : output_(output), pages_(std::move(pages)), blocks_{output.file()} {
        if (!pages_.front().storage.cloud_optimized) {
            layout_.emplace(blocks_, pages_, findings);
            return;
        }
        if (pages_.front().count > 1)
            throw FileError("a Cloud-Optimised GeoTIFF holds one frame: choose one with `--page`");
        if (exif::anchored_maker_note(pages_.front().exif) != nullptr)
            exif::report_moved_maker_note(pages_.front().exif, findings);
        page_scratch_.emplace(output);
    }

    std::int64_t row_multiple(std::size_t page) const override {
        return BlockWriter::row_multiple(pages_[page]);
    }
    std::uint64_t memory_for(std::size_t page) const override { return PageWriter::memory_for(pages_[page]); }

    void prepare(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        writer_of(page).prepare(first_row, rows, pixels);
    }

    void write_mask(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                    const std::uint8_t* mask) override {
        mask_ = mask;
    }

    void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        PageWriter& writer = writer_of(page);
        writer.write(first_row, rows, pixels, std::exchange(mask_, nullptr));
        if (first_row + rows < pages_[page].height) return;
        finish_image(page, writer.take_locations());
        const std::lock_guard lock(mutex_);
        writers_.erase(page);
    }

    void commit() override {
        if (layout_) layout_->finish();
        output_.commit();
    }

private:
    /// Only the pages in progress have a PageWriter, as a file may have a million pages.
    PageWriter& writer_of(std::size_t page) {
        const std::lock_guard lock(mutex_);
        const Page& image = pages_[page];
        if (!auxiliary_scratch_ && (image.has_mask || !image.overviews.factors.empty()))
            auxiliary_scratch_.emplace(output_);
        return writers_
            .try_emplace(page, image, page_scratch_ ? page_scratch_->blocks : blocks_,
                         auxiliary_scratch_ ? &auxiliary_scratch_->blocks : nullptr)
            .first->second;
    }

    void finish_image(std::size_t page, std::vector<BlockLocations> locations) {
        if (!layout_) {
            return write_cloud_optimized(pages_[page], locations, page_scratch_->file,
                                         auxiliary_scratch_ ? &auxiliary_scratch_->file : nullptr,
                                         blocks_.file);
        }
        std::vector<std::byte> block;
        for (BlockLocations& auxiliary : std::span(locations).subspan(1)) {
            for (std::size_t n = 0; n < auxiliary.sizes.size(); ++n) {
                // The padding at the end of an uncompressed image was never written.
                block.assign(auxiliary.sizes[n], std::byte{0});
                auxiliary_scratch_->file.read(auxiliary.offsets[n], block);
                auxiliary.offsets[n] = blocks_.claim(block.size());
                blocks_.file.write(auxiliary.offsets[n], block);
            }
        }
        layout_->add({page, std::move(locations)});
    }

    Output& output_;
    const std::vector<Page> pages_;
    BlockFile blocks_;
    std::optional<TiffFileLayout> layout_;            ///< Unset for a COG.
    std::optional<ScratchBlocks> page_scratch_;       ///< Set for a COG.
    std::optional<ScratchBlocks> auxiliary_scratch_;  ///< For masks and overviews.
    const std::uint8_t* mask_ = nullptr;              ///< The mask of the rows that are written next.

    std::mutex mutex_;
    std::map<std::size_t, PageWriter> writers_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Findings& findings) {
    for (Page& page : pages) finalize_page(page, findings);
    return std::make_unique<TiffWriter>(output, std::move(pages), findings);
}

}  // namespace pixweld::tiff
