#include "ir/resample.hpp"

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

/// The multiple of `unit` that is nearest to `side` times `scale`, but at least one `unit`.
std::int64_t scaled(std::int64_t side, double scale, std::int64_t unit) {
    // The user wrote a decimal: 45 times 0.7 is 31.5 and must round up, but in float64 it is a little less.
    const double units = static_cast<double>(side) * scale * (1 + 0x1p-51) / static_cast<double>(unit);
    return unit * static_cast<std::int64_t>(std::clamp(std::floor(units + 0.5), 1.0, 0x1p61));
}

Size resized(const Resample& resize, Size input) {
    if (input.width == 0 || input.height == 0) throw UsageError("resize: the image has no pixels");
    Size size{resize.unchanged_side == Resample::Side::width ? input.width : resize.width,
              resize.unchanged_side == Resample::Side::height ? input.height : resize.height};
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

AxisMap axis_map(const Resample& resample, std::int64_t from, std::int64_t to, std::int64_t offset,
                 bool reversed) {
    if (resample.kind == Resample::Kind::crop) from = to;
    return {from == to ? ResizeFilter::nearest : resample.filter, from, to, offset, reversed};
}

AxisMap axis_map(const Resample& resize, const AxisRoi& roi) {
    return {.filter = axis_map(resize, roi.from, roi.to, /*offset=*/0, /*reversed=*/false).filter,
            .from = roi.sources.size(),
            .to = roi.results.size(),
            .roi = roi};
}

}  // namespace

Resample Resample::nearest() const {
    Resample other = *this;
    other.filter = ResizeFilter::nearest;
    return other;
}

Size Resample::size_after(Size input) const {
    if (roi) {
        const auto& [columns, rows] = *roi;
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

AxisMap Resample::across(Size input) const {
    if (roi) return axis_map(*this, roi->front());
    return axis_map(*this, input.width, size_after(input).width, x, kind == Kind::flip_across);
}

AxisMap Resample::down(Size input) const {
    if (roi) return axis_map(*this, roi->back());
    return axis_map(*this, input.height, size_after(input).height, y, kind == Kind::flip_down);
}

TwoPassResizes two_pass_resizes_among(std::span<const Resample> resamples, Size size) {
    TwoPassResizes two_pass_resizes;
    for (std::size_t n = 0; n < resamples.size(); ++n) {
        const Size result = resamples[n].size_after(size);
        if (resamples[n].kind == Resample::Kind::resize &&
            values::resize_needs_two_passes(size.width, size.height, result.width, result.height)) {
            two_pass_resizes[n] =
                result.height > size.height ? Resample::Side::height : Resample::Side::width;
        }
        size = result;
    }
    return two_pass_resizes;
}

std::string to_string(const Resample& resample) {
    switch (resample.kind) {
        case Resample::Kind::crop:
            return fmt::format("crop {}x{} at ({}, {})", resample.width, resample.height, resample.x,
                               resample.y);
        case Resample::Kind::flip_across: return "flip left to right";
        case Resample::Kind::flip_down: return "flip top to bottom";
        case Resample::Kind::transpose: return "transpose";
        case Resample::Kind::resize: break;
    }
    const bool by_width = resample.height == 0 || resample.unchanged_side == Resample::Side::height;
    const bool by_height = resample.width == 0 || resample.unchanged_side == Resample::Side::width;
    const std::string target = resample.scale > 0 ? fmt::format("by {}", resample.scale)
                               : by_width         ? fmt::format("to a width of {}", resample.width)
                               : by_height        ? fmt::format("to a height of {}", resample.height)
                                                  : fmt::format("to {}x{}", resample.width, resample.height);
    return fmt::format(
        "resize {}, {}{}", target, resize_filter_names.at(static_cast<std::size_t>(resample.filter)),
        resample.nearest_channels > 0 ? fmt::format(", and nearest on the last {}", resample.nearest_channels)
                                      : "");
}

}  // namespace pixweld
