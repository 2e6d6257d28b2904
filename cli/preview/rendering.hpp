// Computes the visible region of a LazyImage. The work is split into bands, and an abandoned request stops
// between two of them.
#pragma once

#include "core/buffer.hpp"
#include "display/clipping.hpp"
#include "display/look.hpp"
#include "preview/framing.hpp"
#include "preview/request_scope.hpp"
#include "preview/source.hpp"

namespace pixweld::cli {

/// Memory that is reused from one view to the next, as the page faults of fresh memory would cost more than
/// the steps.
struct Canvas {
    Buffer shown;
    std::optional<Image> band;
};

struct Rendering {
    View shown;  ///< The visible region, in the display format.

    // Statistics of the image's own pixels in that region, before any reduction.
    Sampler sampler;
    Clipping clipping;

    std::string device;
    double engine_milliseconds = 0;  ///< The time of the image's own steps alone.
};

/// The result points into `buffers`. Throws a UsageError as soon as the work is known to exceed the limits.
Rendering render(const Layer& layer, const Look& look, const Framing& framing, Engine& engine,
                 const RequestScope& errand, Canvas& canvas);

/// The stored samples of one pixel, as text.
std::vector<std::string> read_pixel(const Layer& layer, std::int64_t x, std::int64_t y, Engine& engine);

}  // namespace pixweld::cli
