// Computing the visible region of a layer, in bands between which a stale request ends.
#pragma once

#include "core/buffer.hpp"
#include "display/clipping.hpp"
#include "display/look.hpp"
#include "preview/framing.hpp"
#include "preview/request_scope.hpp"
#include "preview/source.hpp"

namespace pixweld::cli {

/// Memory that is kept from one view to the next, as fresh pages would cost more than the steps.
struct Canvas {
    Buffer shown;
    std::optional<Image> band;
};

struct Rendering {
    View shown;  ///< The framing's columns and rows, in the look's shown format.

    // Of the layer's own pixels there, before any reduction.
    Sampler sampler;
    Clipping clipping;

    std::string device;
    double engine_milliseconds = 0;  ///< For the layer's steps alone.
};

/// Throws a UsageError as soon as the work is known to be past the limits. The result lies in `canvas`.
Rendering render(const Layer& layer, const Look& look, const Framing& framing, Engine& engine,
                 const RequestScope& errand, Canvas& canvas);

/// The stored samples of one pixel.
std::vector<std::string> read_pixel(const Layer& layer, std::int64_t x, std::int64_t y, Engine& engine);

}  // namespace pixweld::cli
