// Which part of an image a page has room for. cli/page/camera.js places pictures by the same rule.
#pragma once

#include <array>
#include <optional>

#include "core/interval.hpp"
#include "pixweld/image.hpp"

namespace pixweld::cli {

struct Viewport {
    Size size;                     ///< In pixels of the screen.
    std::optional<double> zoom;    ///< Those for each of the image's; unset to fit it in.
    std::array<double, 2> center;  ///< As shares of the image's width and height.
};

struct Framing {
    Framing(Size image, const Viewport& viewport);

    double fit;  ///< The zoom that shows all of it.
    /// What the image is reduced to. It is never enlarged, as the page can repeat pixels itself.
    Size shown;
    Interval columns;  ///< Of that.
    Interval rows;
};

}  // namespace pixweld::cli
