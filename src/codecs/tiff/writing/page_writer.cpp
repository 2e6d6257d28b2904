#include "codecs/tiff/writing/page_writer.hpp"

#include "codecs/tiff/writing/storage.hpp"
#include "core/formats.hpp"
#include "core/samples.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::size_t max_classes = 64;

bool may_have_classes(const Page& page) { return page.format.channels == 1 && !is_float(page.format.type); }

/// The overviews and their masks, which are all auxiliary images but the page's own mask.
std::span<const Page> levels_among(const std::vector<Page>& auxiliaries, const Page& page) {
    return std::span(auxiliaries).subspan(page.has_mask ? 1 : 0);
}

}  // namespace

PageWriter::PageWriter(const Page& page, BlockFile& file, BlockFile* auxiliary_file)
    : page_(page), image_(page, file) {
    const std::vector<Page> auxiliaries = auxiliary_images_of(page);
    if (page.has_mask) mask_.emplace(auxiliaries.front(), *auxiliary_file);
    const std::span levels = levels_among(auxiliaries, page);
    if (levels.empty()) return;
    if (!page.overviews.nearest) means_.emplace(page, levels, /*nearest=*/false, *auxiliary_file);
    if (page.overviews.nearest || may_have_classes(page))
        nearest_.emplace(page, levels, /*nearest=*/true, *auxiliary_file);
}

std::uint64_t PageWriter::memory_for(const Page& page) {
    const std::vector<Page> auxiliaries = auxiliary_images_of(page);
    const int pyramids = !page.overviews.nearest && may_have_classes(page) ? 2 : 1;
    return BlockWriter::memory_for(page) +
           (page.has_mask ? BlockWriter::kept_memory_for(auxiliaries.front()) : 0) +
           pyramids * Pyramid::memory_for(page, levels_among(auxiliaries, page));
}

void PageWriter::prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    image_.prepare(first_row, rows, pixels);
}

void PageWriter::write(std::int64_t first_row, std::int64_t rows, std::byte* pixels,
                       const std::uint8_t* mask) {
    const auto width = static_cast<std::size_t>(page_.width);
    for (std::int64_t row = 0; row < rows && (mask_ || means_ || nearest_); ++row) {
        const std::byte* const samples = pixels + row * page_.row_size();
        const std::uint8_t* const valid = mask_ ? mask + row * width : nullptr;
        if (means_ && nearest_) count_values(samples);
        if (means_) means_->add(samples, valid);
        if (nearest_) nearest_->add(samples, valid);
        if (!mask_) continue;
        std::copy_n(reinterpret_cast<const std::byte*>(valid), width, mask_row_.reserve(width));
        mask_->write(first_row + row, 1, mask_row_.data());
    }
    image_.write(first_row, rows, pixels);
}

void PageWriter::count_values(const std::byte* row) {
    numbers_.resize(static_cast<std::size_t>(page_.width));
    load_samples(page_.format.type, row, numbers_);
    for (std::size_t x = 0; x < numbers_.size() && values_.size() <= max_classes; ++x) {
        if (x == 0 || numbers_[x] != numbers_[x - 1]) values_.insert(numbers_[x]);
    }
    if (values_.size() > max_classes) nearest_.reset();
}

std::vector<BlockLocations> PageWriter::take_locations() {
    std::vector<BlockLocations> locations;
    locations.push_back(image_.take_locations());
    if (mask_) locations.push_back(mask_->take_locations());
    if (std::optional<Pyramid>& pyramid = nearest_ ? nearest_ : means_) pyramid->take_locations(locations);
    return locations;
}

}  // namespace pixweld::tiff
