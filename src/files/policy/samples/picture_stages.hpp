// Stages that make an ordinary picture of samples with an unusual meaning.
#pragma once

#include <optional>

#include "files/policy/samples/stages.hpp"

namespace pixweld {

/// The nodata value once the first channel is inverted. It stays if other colour channels share it.
std::optional<double> inverted_nodata(const Format& format);

/// Swaps black and white in the first channel. The result is of `type`, and its nodata is `nodata`.
PixelStage inversion_stage(const Format& format, SampleType type, std::optional<double> nodata);

/// Adds an alpha that is 0 where a pixel is `key`. A depth below 8 bits is stretched to 8.
PixelStage color_key_stage(const Format& format, std::vector<double> key);

}  // namespace pixweld
