// Per-pixel conversions that run on the host, between the samples that a file stores and those that a
// pipeline works on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "pixweld/format.hpp"

namespace pixweld {

/// Consecutive pixels to convert. `from` and `to` must not overlap.
struct PixelSpan {
    const std::byte* from;
    std::byte* to;
    /// One byte per pixel, which is 0 where the pixel is invalid. A converter may write it.
    std::uint8_t* mask;
    std::size_t count;
};

/// Converts each pixel independently of the others. Several threads may call `convert` at once.
struct PixelConverter {
    Format from;
    Format to;
    std::function<void(const PixelSpan&)> convert;
};

using PixelConverters = std::vector<PixelConverter>;

/// Applies `converters`, of which there must be at least one, to any number of pixels. Their mask may be
/// null.
void convert_pixels(const PixelConverters& converters, const PixelSpan& pixels);

/// Makes a converter from a function on doubles. `convert` receives the pixels' input samples, and fills in
/// their output samples.
PixelConverter numeric_converter(const Format& from, const Format& to,
                                 std::function<void(const double*, double*, const PixelSpan&)> convert);

}  // namespace pixweld
