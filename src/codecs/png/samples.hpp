// From a PNG's stored pixels to whole samples in the machine's byte order.
#pragma once

#include "codecs/page.hpp"
#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// The size, the format and the meaning of the samples, without any metadata.
Page page_of(const Header& header);

class Expander {
public:
    explicit Expander(const Header& header);

    std::size_t pixel_size() const { return pixel_size_; }

    /// Puts `count` pixels at every `spacing`-th place from `pixels`.
    void expand(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                std::uint8_t* pixels) const;

private:
    void unpack_codes(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                      std::uint8_t* pixels) const;

    unsigned depth_;
    std::size_t pixel_size_;
    std::size_t palette_size_;  ///< 0 unless the image is indexed.
};

}  // namespace pixweld::png
