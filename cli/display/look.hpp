// Maps an image of any plain format to the 8-bit RGBA of a screen, in two stages.
//
// First a pipeline converts the image to the *display format*: floats with 1 for white, one or three colour
// channels followed by straight alpha if there is any, and NaN for nodata. Then `paint` stretches these
// floats to bytes.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "pixweld/pipeline.hpp"

namespace pixweld::cli {

/// The colour channels to show as red, green and blue, for an image that is not grey, RGB or CMYK.
using Bands = std::array<int, 3>;
inline constexpr Bands first_bands = {0, 1, 2};

/// The values, in the display format, that are painted as black and as white.
struct Levels {
    double low = 0;
    double high = 1;
};

class Look {
public:
    /// For images of the plain format `format`. A channel number that is too high selects the last channel.
    explicit Look(const Format& format, Bands bands = first_bands);

    const Format& stored_format() const { return stored_; }
    const Format& shown_format() const { return shown_; }
    bool picks_bands() const { return bands_.has_value(); }

    /// True if the image has no standard appearance, or if its values may fill only a small part of their
    /// type's range.
    bool needs_stretch() const { return picks_bands() || stored_.type != SampleType::u8; }

    /// The steps that convert an image to the display format, and reduce it to `size` if that is set.
    Pipeline pipeline(std::optional<Size> size = {}) const;

    Image show(const ConstView& image, std::optional<Size> size = {}) const;

    /// Converts an image in the display format to `rgba`, whose rows have no padding. A pixel whose colours
    /// are all nodata or NaN becomes transparent.
    void paint(const ConstView& shown, Levels levels, std::byte* rgba, int threads) const;

    /// A caption such as "bands 0, 1, 2 of 5". Empty if all channels are shown unchanged.
    std::string describe_bands() const;

private:
    Format stored_;
    Format shown_;
    std::optional<Bands> bands_;
};

}  // namespace pixweld::cli
