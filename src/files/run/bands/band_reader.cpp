#include "files/run/bands/band_reader.hpp"

#include <algorithm>
#include <utility>

namespace pixweld {

void BandReader::read(std::size_t page, Interval band, const Footprint& footprint, std::byte* pixels) {
    const Page& image = reader_.contents().pages[page];
    const std::int64_t halo = footprint.rows;
    const auto with_halo = [&](Interval rows) {
        return Interval{std::max<std::int64_t>(rows.begin - halo, 0),
                        std::min(rows.end + halo, image.height)};
    };
    const Interval contiguous = with_halo(band);
    if (band.begin == 0) {
        row_size_ = image.row_size();
        overlap_.rows = {};
        if (footprint.wraps_rows && contiguous.end < image.height)
            read_bottom(page, {image.height - halo, image.height});
    }

    // With a wrapping border, the input also has rows outside `contiguous`. They lie within one halo of the
    // page's top or bottom.
    const BandInput input = footprint.rows_for(band, image.height);
    for (const Interval part : input.parts)
        pixels = copy_kept(top_, {part.begin, std::min(part.end, contiguous.begin)}, pixels);
    std::byte* const unread = copy_kept(overlap_, overlap_.rows, pixels);
    if (overlap_.rows.end < contiguous.end)
        reader_.read(page, overlap_.rows.end, contiguous.end - overlap_.rows.end, unread);
    std::byte* end = pixels + size_of(contiguous);
    for (const Interval part : input.parts)
        end = copy_kept(bottom_, {std::max(part.begin, contiguous.end), part.end}, end);

    if (band.end == image.height) return;
    const auto keep = [&](KeptRows& kept, Interval rows) {
        std::copy_n(pixels + size_of({contiguous.begin, rows.begin}), size_of(rows),
                    reserve_rows(kept, rows));
    };
    keep(overlap_, with_halo({band.end, band.end}));
    if (footprint.wraps_rows && band.begin == 0) keep(top_, with_halo({0, 0}));
}

void BandReader::read_sliding(std::size_t page, Interval rows, std::optional<std::int64_t> next,
                              std::byte* pixels) {
    const Page& image = reader_.contents().pages[page];
    row_size_ = image.row_size();
    const auto skip_to = [&](std::int64_t end) {
        if (position_ < end) reader_.verify(page, position_, end - position_);
    };
    skip_to(rows.begin);
    const Interval unread{std::max(rows.begin, position_), rows.end};
    std::byte* const rest = copy_kept(overlap_, {rows.begin, unread.begin}, pixels);
    if (unread.size() > 0) reader_.read(page, unread.begin, unread.size(), rest);
    position_ = rows.end;

    if (!next) {
        skip_to(image.height);
        position_ = 0;
    } else if (const Interval shared{*next, rows.end}; shared.size() > 0) {
        std::copy_n(pixels + size_of({rows.begin, shared.begin}), size_of(shared),
                    reserve_rows(overlap_, shared));
    }
}

std::shared_ptr<const Buffer> BandReader::read_shared(std::size_t page, Interval rows, bool last) {
    if (!shared_rows_) {
        row_size_ = reader_.contents().pages[page].row_size();
        shared_rows_ = std::make_shared<Buffer>(size_of(rows));
        read_sliding(page, rows, std::nullopt, shared_rows_->data());
    }
    return last ? std::exchange(shared_rows_, nullptr) : shared_rows_;
}

std::byte* BandReader::reserve_rows(KeptRows& kept, Interval rows) const {
    kept.rows = rows;
    return kept.buffer.reserve(size_of(rows));
}

std::byte* BandReader::copy_kept(const KeptRows& kept, Interval rows, std::byte* pixels) const {
    if (rows.size() <= 0) return pixels;
    return std::copy_n(kept.buffer.data() + size_of({kept.rows.begin, rows.begin}), size_of(rows), pixels);
}

void BandReader::read_bottom(std::size_t page, Interval rows) {
    if (bottom_reader_ == nullptr) bottom_reader_ = &second_reader_();
    bottom_reader_->read(page, rows.begin, rows.size(), reserve_rows(bottom_, rows));
}

}  // namespace pixweld
