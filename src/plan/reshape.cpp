#include "plan/reshape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/formats.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// The multiple of `unit` that is nearest to `side` times `numerator` over `denominator`. A half rounds up.
std::int64_t in_proportion(std::int64_t side, std::int64_t numerator, std::int64_t denominator,
                           std::int64_t unit) {
    denominator *= unit;
    return unit * std::max<std::int64_t>((side * numerator + denominator / 2) / denominator, 1);
}

std::int64_t scaled(std::int64_t side, double scale, std::int64_t unit) {
    // The user wrote a decimal: 45 times 0.7 is a half, though its nearest float64 gives a little less.
    const double units = static_cast<double>(side) * scale * (1 + 0x1p-51) / static_cast<double>(unit);
    return unit * static_cast<std::int64_t>(std::clamp(std::floor(units + 0.5), 1.0, 0x1p61));
}

Size resized(const Reshape& resize, Size input) {
    if (input.width == 0 || input.height == 0) throw UsageError("resize: the image has no pixels");
    Size size{resize.kept == Reshape::Side::width ? input.width : resize.width,
              resize.kept == Reshape::Side::height ? input.height : resize.height};
    const std::int64_t unit = resize.even_sides ? 2 : 1;
    if (resize.scale > 0)
        size = {scaled(input.width, resize.scale, unit), scaled(input.height, resize.scale, unit)};
    if (size.width == 0) size.width = in_proportion(input.width, size.height, input.height, unit);
    if (size.height == 0) size.height = in_proportion(input.height, size.width, input.width, unit);
    if (std::max(size.width, size.height) > max_extent) {
        throw UsageError(fmt::format("resize: {}x{} would become {}x{}, and a side is at most {}",
                                     input.width, input.height, size.width, size.height, max_extent));
    }
    return size;
}

AxisMap axis_map(const Reshape& reshape, std::int64_t from, std::int64_t to, std::int64_t offset,
                 bool reversed) {
    if (reshape.kind == Reshape::Kind::crop) from = to;
    return {from == to ? ResizeFilter::nearest : reshape.filter, from, to, offset, reversed};
}

AxisMap axis_map(const Reshape& resize, const AxisExcerpt& excerpt) {
    return {.filter = axis_map(resize, excerpt.from, excerpt.to, 0, false).filter,
            .from = excerpt.sources.size(),
            .to = excerpt.results.size(),
            .excerpt = excerpt};
}

}  // namespace

Reshape Reshape::nearest() const {
    Reshape other = *this;
    other.filter = ResizeFilter::nearest;
    return other;
}

Size Reshape::size_after(Size input) const {
    if (excerpt) {
        const auto& [columns, rows] = *excerpt;
        if (input != Size{columns.sources.size(), rows.sources.size()})
            throw UsageError("resize: the image is not the part that was planned for");
        return {columns.results.size(), rows.results.size()};
    }
    if (kind == Kind::resize) return resized(*this, input);
    if (kind == Kind::transpose) return {input.height, input.width};
    if (kind != Kind::crop) return input;
    if (x + width > input.width || y + height > input.height) {
        throw UsageError(fmt::format("crop: {}x{} at ({}, {}) reaches beyond the image, which is {}x{}",
                                     width, height, x, y, input.width, input.height));
    }
    return {width, height};
}

AxisMap Reshape::across(Size input) const {
    if (excerpt) return axis_map(*this, excerpt->front());
    return axis_map(*this, input.width, size_after(input).width, x, kind == Kind::flip_across);
}

AxisMap Reshape::down(Size input) const {
    if (excerpt) return axis_map(*this, excerpt->back());
    return axis_map(*this, input.height, size_after(input).height, y, kind == Kind::flip_down);
}

Lopsided lopsided_among(std::span<const Reshape> reshapes, Size size) {
    Lopsided lopsided;
    for (std::size_t n = 0; n < reshapes.size(); ++n) {
        const Size result = reshapes[n].size_after(size);
        if (reshapes[n].kind == Reshape::Kind::resize &&
            values::is_lopsided(size.width, size.height, result.width, result.height)) {
            lopsided[n] = result.height > size.height ? Reshape::Side::height : Reshape::Side::width;
        }
        size = result;
    }
    return lopsided;
}

std::string to_string(const Reshape& reshape) {
    switch (reshape.kind) {
        case Reshape::Kind::crop:
            return fmt::format("crop {}x{} at ({}, {})", reshape.width, reshape.height, reshape.x, reshape.y);
        case Reshape::Kind::flip_across: return "flip left to right";
        case Reshape::Kind::flip_down: return "flip top to bottom";
        case Reshape::Kind::transpose: return "transpose";
        case Reshape::Kind::resize: break;
    }
    const bool by_width = reshape.height == 0 || reshape.kept == Reshape::Side::height;
    const bool by_height = reshape.width == 0 || reshape.kept == Reshape::Side::width;
    const std::string target = reshape.scale > 0 ? fmt::format("by {}", reshape.scale)
                               : by_width        ? fmt::format("to a width of {}", reshape.width)
                               : by_height       ? fmt::format("to a height of {}", reshape.height)
                                                 : fmt::format("to {}x{}", reshape.width, reshape.height);
    return fmt::format("resize {}, {}{}", target,
                       resize_filter_names.at(static_cast<std::size_t>(reshape.filter)),
                       reshape.picked > 0 ? fmt::format(", and nearest on the last {}", reshape.picked) : "");
}

}  // namespace pixweld
