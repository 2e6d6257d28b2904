// Converters that turn white-is-zero samples and colour-key transparency into an ordinary picture.
#pragma once

#include <optional>

#include "files/policy/samples/converters.hpp"

namespace pixweld {

/// The nodata value after the first channel is inverted. It is unchanged if there are other colour channels,
/// as they share it.
std::optional<double> inverted_nodata(const Format& format);

/// Swaps black and white in the first channel. The result has the sample type `type` and the nodata value
/// `nodata`.
PixelConverter inversion_converter(const Format& format, SampleType type, std::optional<double> nodata);

/// Adds an alpha channel that is 0 where a pixel equals `key`. A depth below 8 bits is later stretched to 8.
PixelConverter color_key_converter(const Format& format, std::vector<double> key);

}  // namespace pixweld
