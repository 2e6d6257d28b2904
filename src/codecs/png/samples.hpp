// Expands a PNG's unfiltered rows to whole u8 or u16 samples in the machine's byte order. Values are not
// scaled, and palette indices stay indices.
#pragma once

#include "codecs/page.hpp"
#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// A page with the size, the format, the palette and the colour key, but no metadata.
Page page_of(const Header& header);

class SampleExpander {
public:
    explicit SampleExpander(const Header& header);

    std::size_t pixel_size() const { return pixel_size_; }

    /// Writes `count` pixels to every `spacing`-th pixel from `pixels`, as an Adam7 pass needs.
    void expand(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                std::uint8_t* pixels) const;

private:
    void unpack_samples(const std::uint8_t* stored, std::size_t count, std::size_t spacing,
                        std::uint8_t* pixels) const;

    unsigned depth_;
    std::size_t pixel_size_;
    std::size_t palette_size_;  ///< 0 unless the image is indexed.
};

}  // namespace pixweld::png
