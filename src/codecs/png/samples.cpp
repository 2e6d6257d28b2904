#include "codecs/png/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "codecs/png/filters.hpp"

namespace pixweld::png {

bool gives_codes(const Header& header) {
    return header.has(Header::indexed) || (header.depth < 8 && !header.has_alpha());
}

Format format_of(const Header& header) {
    if (gives_codes(header)) return {};
    return {.type = header.depth == 16 ? SampleType::u16 : SampleType::u8,
            .channels = header.colors() + (header.has_alpha() ? 1 : 0),
            .alpha = header.has_alpha() ? Alpha::straight : Alpha::none};
}

std::shared_ptr<const Palette> palette_of(const Header& header) {
    if (!header.has(Header::indexed)) return nullptr;
    const auto level = [](char code) {
        return static_cast<std::uint16_t>(257 * static_cast<std::uint8_t>(code));
    };
    Palette palette(header.palette.size() / 3);
    for (std::size_t n = 0; n < palette.size(); ++n) {
        const char* const color = &header.palette[3 * n];
        palette[n] = {level(color[0]), level(color[1]), level(color[2]),
                      level(n < header.transparency.size() ? header.transparency[n] : '\xff')};
    }
    return std::make_shared<const Palette>(std::move(palette));
}

Expander::Expander(const Header& header)
    : depth_(header.depth), stored_size_(header.stored_size(1)), pixel_size_(format_of(header).pixel_size()) {
    const std::string& transparency = header.transparency;
    if (gives_codes(header)) {
        entries_ = header.has(Header::indexed) ? header.palette.size() / 3 : std::size_t{1} << depth_;
        for (std::size_t n = 0; n < table_.size(); ++n) table_[n][0] = static_cast<std::uint8_t>(n);
    } else if (stored_size_ == 1 && header.has_alpha()) {
        entries_ = std::size_t{1} << depth_;
        for (std::size_t n = 0; n < entries_; ++n)
            table_[n] = {static_cast<std::uint8_t>(n * 255 / (entries_ - 1)), 255};
        table_[photo::number_at(transparency, 0, 2) % entries_][1] = 0;
    } else {
        // The colour has 16 bits a sample at any depth.
        for (std::size_t n = 0; n < transparency.size(); ++n) {
            if (depth_ == 16 || n % 2 == 1) transparent_ += transparency[n];
        }
    }
}

template <std::size_t size>
void Expander::look_up(const std::uint8_t* stored, std::size_t count, std::size_t stride,
                       std::uint8_t* pixels) const {
    const unsigned depth = depth_;
    unsigned largest = 0;
    for (std::size_t n = 0, bit = 0; n < count; ++n, bit += depth) {
        const unsigned index = (stored[bit / 8] << (bit % 8) & 0xff) >> (8 - depth);
        largest = std::max(largest, index);
        std::memcpy(pixels + n * stride, table_[index].data(), size);
    }
    if (largest >= entries_)
        throw_damaged(fmt::format("a pixel has colour {} of a palette of {}", largest, entries_));
}

void Expander::expand(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                      std::uint8_t* pixels) const {
    const std::size_t stride = spacing * pixel_size_;
    if (entries_ > 0)
        return pixel_size_ == 1 ? look_up<1>(stored, count, stride, pixels)
                                : look_up<2>(stored, count, stride, pixels);
    if (stride == stored_size_) {
        if (depth_ == 16) return swap_samples(stored, count * stride, pixels);
        std::memcpy(pixels, stored, count * stride);
        return;
    }
    const std::size_t swap = depth_ == 16 ? 1 : 0;
    for (std::size_t n = 0; n < count; ++n) {
        const std::uint8_t* const from = stored + n * stored_size_;
        std::uint8_t* const to = pixels + n * stride;
        for (std::size_t byte = 0; byte < stored_size_; ++byte) to[byte] = from[byte ^ swap];
        if (transparent_.empty()) continue;
        const bool is_clear = std::memcmp(from, transparent_.data(), stored_size_) == 0;
        to[stored_size_] = to[pixel_size_ - 1] = is_clear ? 0 : 255;
    }
}

}  // namespace pixweld::png
