// Works out which part of an image is visible in the browser, and at what scale. cli/page/camera.js positions
// the pictures by the same rule, so the two must change together.
#pragma once

#include <array>
#include <optional>

#include "core/interval.hpp"
#include "pixweld/image.hpp"

namespace pixweld::cli {

struct Viewport {
    Size size;                     ///< In screen pixels.
    std::optional<double> zoom;    ///< Screen pixels per image pixel. Unset to fit the image in.
    std::array<double, 2> center;  ///< As fractions of the image's width and height.
};

struct VisibleRegion {
    VisibleRegion(Size image, const Viewport& viewport);

    double fit;  ///< The zoom at which the whole image fits.
    /// The size of the whole image after reduction. The server never enlarges, as the page can repeat pixels
    /// itself.
    Size reduced;
    Interval columns;  ///< The visible columns and rows of the reduced image.
    Interval rows;
};

}  // namespace pixweld::cli
