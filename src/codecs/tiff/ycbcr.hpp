// Converts YCbCr, as TIFF's tags define it, to RGB, for the pages where libjpeg does not do that. Threads may
// share a Ycbcr.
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

    /// Reads the tags of the current IFD, for samples of 8 or 16 bits. Throws a FileError if they are
    /// invalid. `upsampled` says that the codec already gives each pixel its own chroma.
    Ycbcr(const Handle& handle, int bits, bool upsampled);

    /// The chroma subsampling factors.
    int across() const { return across_; }
    int down() const { return down_; }
    bool is_subsampled() const { return across_ * down_ > 1; }

    bool operator==(const Ycbcr& other) const {
        return across_ == other.across_ && down_ == other.down_ && weights_ == other.weights_ &&
               range_ == other.range_;
    }

    /// Whether the tags specify JPEG's own conversion, so that libjpeg can do it.
    bool is_as_in_jpeg() const;

    /// Converts the first three channels in place.
    void to_rgb(std::byte* pixels, SampleType type, int channels, std::int64_t count) const;

private:
    struct Tables;

    int across_ = 1;
    int down_ = 1;
    std::array<float, 3> weights_{};  ///< YCbCrCoefficients: the weights of red, green and blue in luma.
    /// ReferenceBlackWhite: the code values of black and white for each channel.
    std::array<float, 6> range_{};
    std::shared_ptr<Tables> tables_;
};

}  // namespace pixweld::tiff
