// How an image of any format gets onto a screen that has 8 bits of red, green and blue.
//
// The engine first makes it *shown*: floats with 1 for white, one or three colours and then any straight
// alpha, and NaN for nodata. Painting stretches those to bytes.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "pixweld/pipeline.hpp"

namespace pixweld::cli {

/// The colour channels for red, green and blue, where an image is neither grey, RGB nor CMYK.
using Bands = std::array<int, 3>;
inline constexpr Bands first_bands = {0, 1, 2};

/// The shown values that become black and white.
struct Levels {
    double low = 0;
    double high = 1;
};

class Look {
public:
    /// For plain images of `format`. A band that they lack stands for their last.
    explicit Look(const Format& format, Bands bands = first_bands);

    const Format& stored_format() const { return stored_; }
    const Format& shown_format() const { return shown_; }
    bool picks_bands() const { return bands_.has_value(); }

    /// Whether there is no agreed way to show it, or its values may fill only a sliver of their range.
    bool needs_stretch() const { return picks_bands() || stored_.type != SampleType::u8; }

    /// Makes an image shown, and reduces it to `size` if that is set.
    Pipeline pipeline(std::optional<Size> size = {}) const;

    Image show(const ConstView& image, std::optional<Size> size = {}) const;

    /// Fills `rgba`, which has no padding. A pixel that is all nodata or NaN is transparent.
    void paint(const ConstView& shown, Levels levels, std::byte* rgba, int threads) const;

    /// Such as "bands 0, 1, 2 of 5"; empty where all are shown as they are.
    std::string describe_bands() const;

private:
    Format stored_;
    Format shown_;
    std::optional<Bands> bands_;
};

}  // namespace pixweld::cli
