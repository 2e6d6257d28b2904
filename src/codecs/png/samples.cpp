#include "codecs/png/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "codecs/png/filters.hpp"

namespace pixweld::png {

Expander::Expander(const Header& header)
    : depth_(header.depth),
      stored_size_(header.stored_size(1)),
      pixel_size_((header.colors() + (header.has_alpha() ? 1 : 0)) * (depth_ == 16 ? 2 : 1)) {
    const std::string& transparency = header.transparency;
    if (header.has(Header::indexed)) {
        entries_ = header.palette.size() / 3;
        for (std::size_t n = 0; n < entries_; ++n) {
            std::memcpy(table_[n].data(), &header.palette[3 * n], 3);
            table_[n][3] = n < transparency.size() ? transparency[n] : 255;
        }
    } else if (stored_size_ == 1 && (depth_ < 8 || header.has_alpha())) {
        entries_ = std::size_t{1} << depth_;
        for (std::size_t n = 0; n < entries_; ++n)
            table_[n] = {static_cast<std::uint8_t>(n * 255 / (entries_ - 1)), 255};
        if (header.has_alpha()) table_[photo::number_at(transparency, 0, 2) % entries_][1] = 0;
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
    if (entries_ > 0) {
        constexpr std::array by_size = {&Expander::look_up<1>, &Expander::look_up<2>, &Expander::look_up<3>,
                                        &Expander::look_up<4>};
        return (this->*by_size[pixel_size_ - 1])(stored, count, stride, pixels);
    }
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
