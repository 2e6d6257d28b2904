// Computes the visible region of a LazyImage. The work is split into bands, and an abandoned request stops
// between two of them.
#pragma once

#include "core/buffer.hpp"
#include "display/clipping.hpp"
#include "display/display_mapping.hpp"
#include "preview/render/source_page.hpp"
#include "preview/render/visible_region.hpp"
#include "preview/request_scope.hpp"

namespace pixweld::cli {

/// Memory that is reused from one view to the next, as the page faults of fresh memory would cost more than
/// the steps.
struct RenderBuffers {
    Buffer pixels;
    std::optional<Image> band;
};

struct Rendering {
    View pixels;  ///< The visible region, in the display format.

    // Statistics of the image's own pixels in that region, before any reduction.
    GridSampler sampler;
    ClippingCounts clipping;

    std::string device;
    double step_milliseconds = 0;  ///< The time of the image's own steps alone.
};

/// The result points into `buffers`. Throws a UsageError as soon as the work is known to exceed the limits.
Rendering render(const LazyImage& image, const DisplayMapping& mapping, const VisibleRegion& region,
                 DeviceRunner& runner, const RequestScope& scope, RenderBuffers& buffers);

/// The stored samples of one pixel, as text.
std::vector<std::string> read_pixel(const LazyImage& image, std::int64_t x, std::int64_t y,
                                    DeviceRunner& runner);

}  // namespace pixweld::cli
