// From a PNG's stored pixels to whole samples: low depths unpacked, and the transparent colour made alpha.
#pragma once

#include <array>

#include "codecs/page.hpp"
#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// Whether a pixel is given as one byte with its stored code: an index, or a grey of under 8 bits.
bool gives_codes(const Header& header);

/// Of the pixels that are given.
Format format_of(const Header& header);

/// Null unless the image is indexed.
std::shared_ptr<const Palette> palette_of(const Header& header);

class Expander {
public:
    explicit Expander(const Header& header);

    std::size_t pixel_size() const { return pixel_size_; }

    /// Puts `count` pixels at every `spacing`-th place from `pixels`.
    void expand(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                std::uint8_t* pixels) const;

private:
    template <std::size_t size>
    void look_up(const std::uint8_t* stored, std::size_t count, std::size_t stride,
                 std::uint8_t* pixels) const;

    unsigned depth_;
    std::size_t stored_size_;  ///< Of a pixel.
    std::size_t pixel_size_;
    std::string transparent_;  ///< As stored.
    std::size_t entries_ = 0;  ///< Of `table_`, if it is used.
    std::array<std::array<std::uint8_t, 2>, 256> table_{};
};

}  // namespace pixweld::png
