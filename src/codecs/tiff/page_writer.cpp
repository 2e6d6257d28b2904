#include "codecs/tiff/page_writer.hpp"

#include <tiff.h>

#include "codecs/tiff/storage.hpp"

namespace pixweld::tiff {
namespace {

bool is_overview(const Page& companion) { return (companion.subfile_type & FILETYPE_MASK) == 0; }

}  // namespace

PageWriter::PageWriter(const Page& page, BlockFile& file, BlockFile* companion_file) : page_(page) {
    images_.emplace_back(page, file);
    Size above = page.size();
    for (const Page& companion : companions_of(page)) {
        images_.emplace_back(companion, *companion_file);
        if (is_overview(companion))
            reducers_.emplace_back(page, std::exchange(above, companion.size()), companion.size());
    }
}

std::uint64_t PageWriter::memory_for(const Page& page) {
    std::uint64_t bytes = BlockWriter::memory_for(page);
    std::uint64_t encoded = 0;  // Companions are encoded one at a time.
    Size above = page.size();
    for (const Page& companion : companions_of(page)) {
        bytes += BlockWriter::kept_memory_for(companion);
        encoded = std::max(encoded, BlockWriter::kept_memory_for(companion));
        if (is_overview(companion))
            bytes += Reducer::memory_for(page, std::exchange(above, companion.size()));
    }
    return bytes + encoded;
}

void PageWriter::prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    images_.front().prepare(first_row, rows, pixels);
}

void PageWriter::write(std::int64_t first_row, std::int64_t rows, std::byte* pixels,
                       const std::uint8_t* mask) {
    const auto width = static_cast<std::size_t>(page_.width);
    for (std::int64_t row = 0; row < rows && images_.size() > 1; ++row) {
        const std::uint8_t* const valid = mask == nullptr ? nullptr : mask + row * width;
        if (!reducers_.empty()) reduce(0, pixels + row * page_.row_size(), valid);
        if (valid == nullptr) continue;
        std::copy_n(reinterpret_cast<const std::byte*>(valid), width, mask_row_.reserve(width));
        images_[1].write(first_row + row, 1, mask_row_.data());
    }
    images_.front().write(first_row, rows, pixels);
}

void PageWriter::reduce(std::size_t level, const std::byte* pixels, const std::uint8_t* mask) {
    Reducer& reducer = reducers_[level];
    if (!reducer.add(pixels, mask)) return;
    if (level + 1 < reducers_.size()) reduce(level + 1, reducer.pixels(), reducer.mask());
    const std::size_t image = (page_.has_mask ? 2 : 1) + level;
    images_[image].write(reducer.row(), 1, reducer.pixels());
    if (page_.has_mask)
        images_[image + reducers_.size()].write(reducer.row(), 1,
                                                reinterpret_cast<std::byte*>(reducer.mask()));
}

std::vector<BlockPlaces> PageWriter::take_places() {
    std::vector<BlockPlaces> places;
    places.reserve(images_.size());
    for (BlockWriter& image : images_) places.push_back(image.take_places());
    return places;
}

}  // namespace pixweld::tiff
