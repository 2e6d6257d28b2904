#include "codecs/png/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "codecs/png/filters.hpp"

namespace pixweld::png {

namespace {

std::shared_ptr<const Palette> palette_of(const Header& header) {
    const auto to_16_bits = [](char byte) {
        return static_cast<std::uint16_t>(257 * static_cast<std::uint8_t>(byte));
    };
    Palette palette(header.palette.size() / 3);
    for (std::size_t n = 0; n < palette.size(); ++n) {
        const char* const color = &header.palette[3 * n];
        palette[n] = {to_16_bits(color[0]), to_16_bits(color[1]), to_16_bits(color[2]),
                      to_16_bits(n < header.transparency.size() ? header.transparency[n] : '\xff')};
    }
    return std::make_shared<const Palette>(std::move(palette));
}

}  // namespace

Page page_of(const Header& header) {
    Page page{header.width, header.height};
    page.format = {.type = header.depth == 16 ? SampleType::u16 : SampleType::u8,
                   .channels = header.stored_channels(),
                   .alpha = header.has(Header::with_alpha) ? Alpha::straight : Alpha::none};
    if (header.depth < 8) page.maximum = (1U << header.depth) - 1;
    if (header.has(Header::indexed)) {
        page.palette = palette_of(header);
        return page;
    }
    page.rgb = header.has(Header::colored);
    // tRNS stores the key with 16 bits a sample at any bit depth.
    for (std::size_t at = 0; at < header.transparency.size(); at += 2)
        page.color_key.push_back(photo::number_at(header.transparency, at, 2) % (1U << header.depth));
    return page;
}

SampleExpander::SampleExpander(const Header& header)
    : depth_(header.depth), pixel_size_(header.stored_size(1)), palette_size_(header.palette.size() / 3) {}

void SampleExpander::unpack_samples(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                                    std::uint8_t* pixels) const {
    const unsigned depth = depth_;
    unsigned largest = 0;
    for (std::size_t n = 0, bit = 0; n < count; ++n, bit += depth) {
        const unsigned code_value = (stored[bit / 8] << (bit % 8) & 0xff) >> (8 - depth);
        largest = std::max(largest, code_value);
        pixels[n * spacing] = static_cast<std::uint8_t>(code_value);
    }
    if (palette_size_ > 0 && largest >= palette_size_)
        throw_damaged(fmt::format("a pixel has colour {} of a palette of {}", largest, palette_size_));
}

void SampleExpander::expand(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                            std::uint8_t* pixels) const {
    if (depth_ < 8 || palette_size_ > 0) return unpack_samples(stored, count, spacing, pixels);
    if (spacing == 1) {
        if (depth_ == 16) return swap_samples(stored, count * pixel_size_, pixels);
        std::memcpy(pixels, stored, count * pixel_size_);
        return;
    }
    const std::size_t swap = depth_ == 16 ? 1 : 0;
    for (std::size_t n = 0; n < count; ++n) {
        const std::uint8_t* const from = stored + n * pixel_size_;
        std::uint8_t* const to = pixels + n * spacing * pixel_size_;
        // Flipping the lowest bit of the index swaps the two bytes of each 16-bit sample.
        for (std::size_t byte = 0; byte < pixel_size_; ++byte) to[byte] = from[byte ^ swap];
    }
}

}  // namespace pixweld::png
