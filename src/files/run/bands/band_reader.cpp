#include "files/run/bands/band_reader.hpp"

#include <algorithm>
#include <utility>

namespace pixweld {

void BandReader::read(std::size_t page, Interval band, const Footprint& footprint, std::byte* pixels) {
    const Page& image = reader_.contents().pages[page];
    const std::int64_t halo = footprint.rows;
    const auto window_of = [&](Interval rows) {
        return Interval{std::max<std::int64_t>(rows.begin - halo, 0),
                        std::min(rows.end + halo, image.height)};
    };
    const Interval window = window_of(band);
    if (band.begin == 0) {
        row_size_ = image.row_size();
        overlap_.rows = {};
        if (footprint.wraps_rows && window.end < image.height)
            read_bottom(page, {image.height - halo, image.height});
    }

    // With a wrapping border, the input also has rows outside the window. They lie within one halo of the
    // page's top or bottom.
    const BandInput input = footprint.rows_for(band, image.height);
    for (const Interval part : input.parts)
        pixels = recall(top_, {part.begin, std::min(part.end, window.begin)}, pixels);
    std::byte* const fresh = recall(overlap_, overlap_.rows, pixels);
    if (overlap_.rows.end < window.end)
        reader_.read(page, overlap_.rows.end, window.end - overlap_.rows.end, fresh);
    std::byte* end = pixels + size_of(window);
    for (const Interval part : input.parts)
        end = recall(bottom_, {std::max(part.begin, window.end), part.end}, end);

    if (band.end == image.height) return;
    const auto keep = [&](KeptRows& kept, Interval rows) {
        std::copy_n(pixels + size_of({window.begin, rows.begin}), size_of(rows), make_room(kept, rows));
    };
    keep(overlap_, window_of({band.end, band.end}));
    if (footprint.wraps_rows && band.begin == 0) keep(top_, window_of({0, 0}));
}

void BandReader::slide(std::size_t page, Interval rows, std::optional<std::int64_t> next, std::byte* pixels) {
    const Page& image = reader_.contents().pages[page];
    row_size_ = image.row_size();
    const auto pass_over = [&](std::int64_t end) {
        if (passed_ < end) reader_.verify(page, passed_, end - passed_);
    };
    pass_over(rows.begin);
    const Interval fresh{std::max(rows.begin, passed_), rows.end};
    std::byte* const rest = recall(overlap_, {rows.begin, fresh.begin}, pixels);
    if (fresh.size() > 0) reader_.read(page, fresh.begin, fresh.size(), rest);
    passed_ = rows.end;

    if (!next) {
        pass_over(image.height);
        passed_ = 0;
    } else if (const Interval shared{*next, rows.end}; shared.size() > 0) {
        std::copy_n(pixels + size_of({rows.begin, shared.begin}), size_of(shared),
                    make_room(overlap_, shared));
    }
}

std::shared_ptr<const Buffer> BandReader::hold(std::size_t page, Interval rows, bool last) {
    if (!held_) {
        row_size_ = reader_.contents().pages[page].row_size();
        held_ = std::make_shared<Buffer>(size_of(rows));
        slide(page, rows, std::nullopt, held_->data());
    }
    return last ? std::exchange(held_, nullptr) : held_;
}

std::byte* BandReader::make_room(KeptRows& kept, Interval rows) const {
    kept.rows = rows;
    return kept.buffer.reserve(size_of(rows));
}

std::byte* BandReader::recall(const KeptRows& kept, Interval rows, std::byte* pixels) const {
    if (rows.size() <= 0) return pixels;
    return std::copy_n(kept.buffer.data() + size_of({kept.rows.begin, rows.begin}), size_of(rows), pixels);
}

void BandReader::read_bottom(std::size_t page, Interval rows) {
    if (ahead_ == nullptr) ahead_ = &second_reader_();
    ahead_->read(page, rows.begin, rows.size(), make_room(bottom_, rows));
}

}  // namespace pixweld
