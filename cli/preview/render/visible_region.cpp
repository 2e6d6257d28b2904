#include "preview/render/visible_region.hpp"

#include <algorithm>
#include <cmath>

namespace pixweld::cli {
namespace {

/// The most that a small image is enlarged to fill the viewport.
constexpr double max_fitting_zoom = 8;

double fitting_zoom(Size image, Size viewport_size) {
    const double zoom =
        std::min(static_cast<double>(viewport_size.width) / static_cast<double>(image.width),
                 static_cast<double>(viewport_size.height) / static_cast<double>(image.height));
    // Enlargement is by whole factors only, so that all enlarged pixels have the same size.
    return zoom < 1 ? zoom : std::min(std::floor(zoom), max_fitting_zoom);
}

/// The visible range, along one axis, of `size` pixels that each cover `scale` screen pixels, when the
/// viewport is `viewport_size` screen pixels long.
Interval visible_part(std::int64_t size, double scale, std::int64_t viewport_size, double center) {
    const auto count = static_cast<double>(size);
    const double span = static_cast<double>(viewport_size) / scale;
    const double first = std::clamp(center * count - span / 2, 0.0, std::max(count - span, 0.0));
    return {static_cast<std::int64_t>(first),
            std::min(static_cast<std::int64_t>(std::ceil(first + span)), size)};
}

}  // namespace

VisibleRegion::VisibleRegion(Size image, const Viewport& viewport) : fit(fitting_zoom(image, viewport.size)) {
    const double zoom = viewport.zoom.value_or(fit);
    const auto scaled = [zoom](std::int64_t side) {
        return std::clamp<std::int64_t>(std::llround(static_cast<double>(side) * zoom), 1, side);
    };
    reduced = {scaled(image.width), scaled(image.height)};
    columns = visible_part(reduced.width, std::max(zoom, 1.0), viewport.size.width, viewport.center[0]);
    rows = visible_part(reduced.height, std::max(zoom, 1.0), viewport.size.height, viewport.center[1]);
}

}  // namespace pixweld::cli
