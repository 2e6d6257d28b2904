// Builds the thumbnail of an image from its rows as they stream past, without holding the whole image.
#pragma once

#include "display/grid_sampler.hpp"
#include "display/stretch.hpp"

namespace pixweld::cli {

class Thumbnail {
public:
    /// `whole` and the plain `format` describe the image as it is stored. The thumbnail is upright, and its
    /// longer side has at most `side` pixels.
    Thumbnail(Size whole, const Format& format, int orientation, std::int64_t side);

    /// Feed the image's rows to this sampler before calling `paint`.
    GridSampler& sampler() { return sampler_; }
    ConstView grid() const { return sampler_.view(); }
    const DisplayMapping& mapping() const { return mapping_; }

    /// The thumbnail, in the format rgba.
    Image paint(const Stretch& stretch) const;

    bool is_reduced() const { return size_ != sampler_.whole(); }

private:
    Size size_;
    GridSampler sampler_;
    DisplayMapping mapping_;
    int orientation_;
};

}  // namespace pixweld::cli
