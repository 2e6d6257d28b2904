// YCbCr as TIFF defines it, for the pages that libjpeg does not turn into RGB.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "codecs/tiff/handle.hpp"
#include "pixweld/format.hpp"

namespace pixweld::tiff {

class Ycbcr {
public:
    Ycbcr() = default;

    /// For samples of 8 or 16 bits. Throws a FileError if the tags make no sense.
    /// `upsampled` says that the codec gives each pixel its own chroma.
    Ycbcr(const Handle& handle, int bits, bool upsampled);

    /// How many pixels share their chroma.
    int across() const { return across_; }
    int down() const { return down_; }
    bool is_subsampled() const { return across_ * down_ > 1; }

    bool operator==(const Ycbcr& other) const {
        return across_ == other.across_ && down_ == other.down_ && weights_ == other.weights_ &&
               range_ == other.range_;
    }

    /// Whether JPEG's own conversion is the one that the tags ask for.
    bool is_as_in_jpeg() const;

    /// In place, for the first three channels.
    void to_rgb(std::byte* pixels, SampleType type, int channels, std::int64_t count) const;

private:
    struct Tables;

    int across_ = 1;
    int down_ = 1;
    std::array<float, 3> weights_{};  ///< Of red, green and blue in luma.
    std::array<float, 6> range_{};    ///< The codes of black and of white, for each channel.
    std::shared_ptr<Tables> tables_;
};

}  // namespace pixweld::tiff
