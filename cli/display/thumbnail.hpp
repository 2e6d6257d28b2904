// Small pictures of large images.
#pragma once

#include "display/sampler.hpp"
#include "display/stretch.hpp"

namespace pixweld::cli {

class Thumbnail {
public:
    /// For a plain image as it is stored. The picture will be upright, and at most `side` pixels long.
    Thumbnail(Size whole, const Format& format, int orientation, std::int64_t side);

    /// It must be given its rows before the picture is painted.
    Sampler& sampler() { return sampler_; }
    ConstView sample() const { return sampler_.view(); }
    const Look& look() const { return look_; }

    /// As rgba.
    Image paint(const Stretch& stretch) const;

    bool is_reduced() const { return size_ != sampler_.whole(); }

private:
    Size size_;
    Sampler sampler_;
    Look look_;
    int orientation_;
};

}  // namespace pixweld::cli
