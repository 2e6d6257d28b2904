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
using DisplayChannels = std::array<int, 3>;
inline constexpr DisplayChannels default_display_channels = {0, 1, 2};

/// The values, in the display format, that are painted as black and as white.
struct DisplayRange {
    double low = 0;
    double high = 1;
};

class DisplayMapping {
public:
    /// For images of the plain format `format`. A channel number that is too high selects the last channel.
    explicit DisplayMapping(const Format& format, DisplayChannels channels = default_display_channels);

    const Format& stored_format() const { return stored_; }
    const Format& display_format() const { return display_; }
    bool picks_channels() const { return channels_.has_value(); }

    /// True if the image has no standard appearance, or if its values may fill only a small part of their
    /// type's range.
    bool needs_stretch() const { return picks_channels() || stored_.type != SampleType::u8; }

    /// The steps that convert an image to the display format, and reduce it to `size` if that is set.
    Pipeline pipeline(std::optional<Size> size = {}) const;

    /// Runs `pipeline(size)` on the calling thread.
    Image to_display(const ConstView& image, std::optional<Size> size = {}) const;

    /// Converts an image in the display format to `rgba`, whose rows have no padding. A pixel whose colours
    /// are all nodata or NaN becomes transparent.
    void paint(const ConstView& displayed, DisplayRange range, std::byte* rgba, int threads) const;

    /// A caption such as "bands 0, 1, 2 of 5". Empty if all channels are shown unchanged.
    std::string describe_channels() const;

private:
    Format stored_;
    Format display_;
    std::optional<DisplayChannels> channels_;
};

}  // namespace pixweld::cli
