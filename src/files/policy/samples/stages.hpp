// Conversions of pixels on the host, between a file's own samples and those that the steps see.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "pixweld/format.hpp"

namespace pixweld {

/// A run of pixels on its way through a stage. `from` and `to` do not overlap.
struct PixelRun {
    const std::byte* from;
    std::byte* to;
    std::uint8_t* mask;  ///< A byte for each pixel, which is 0 where it holds no data. A stage may set it.
    std::size_t count;
};

/// Treats each pixel alone. Any threads may call `convert` at once.
struct PixelStage {
    Format from;
    Format to;
    std::function<void(const PixelRun&)> convert;
};

using PixelStages = std::vector<PixelStage>;

/// Takes a run of any length through `stages`, which is not empty. The run's mask may be null.
void convert_pixels(const PixelStages& stages, const PixelRun& run);

/// A stage whose `convert` fills the second numbers from the first, which are the samples of a run.
PixelStage numeric_stage(const Format& from, const Format& to,
                         std::function<void(const double*, double*, const PixelRun&)> convert);

}  // namespace pixweld
