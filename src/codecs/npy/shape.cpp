#include "codecs/npy/shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/axes.hpp"
#include "core/formats.hpp"

namespace pixweld::npy {
namespace {

/// Each page takes a Page in memory, so a small file must not be able to declare any number of them.
constexpr std::uint64_t max_pages = 1 << 18;

/// Whether the lengths within one page suggest that its channels are not the last axis.
bool has_ambiguous_images(const Shape& shape) {
    const auto side = [](std::uint64_t length) {
        return static_cast<std::int64_t>(std::min<std::uint64_t>(length, max_extent));
    };
    return has_ambiguous_axes(std::array{side(shape.height), side(shape.width), side(shape.channels)});
}

}  // namespace

Shape shape_of(const Header& header, std::optional<Axes> order) {
    const std::size_t count = header.shape.size();
    Shape shape;
    ArrayAxes& axes = shape.axes;
    axes.has_pages = count > 3 || (count == 3 && order == Axes::pages);
    axes.has_channels = count > (axes.has_pages ? 3 : 2);
    axes.channels_first = order == Axes::chw;

    std::size_t next = 0;
    const auto take = [&](std::uint64_t& side) { side = next < count ? header.shape[next++] : 1; };
    if (axes.has_pages) take(shape.pages);
    if (axes.has_channels && axes.channels_first) take(shape.channels);
    take(shape.height);
    take(shape.width);
    if (axes.has_channels && !axes.channels_first) take(shape.channels);
    // Under this order, a result of one channel is a plain stack of pages.
    if (order == Axes::pages && shape.channels > 1) axes.has_channels = false;
    return shape;
}

std::string unsupported_shape_reason(const Header& header, std::optional<Axes> order) {
    const std::size_t count = header.shape.size();
    const std::string text = shape_text(header);
    if (count < 2 || count > 4) {
        return fmt::format("{}-dimensional arrays, such as this of shape {}, are not supported: {}", count,
                           text,
                           count < 2 ? "reshape it to (height, width)"
                                     : "save each image as (height, width, channels), or squeeze() it");
    }
    if (std::ranges::count(header.shape, 0) > 0)
        return fmt::format("the array is empty: its shape is {}", text);

    const Shape shape = shape_of(header, order);
    if (count == 4 && (!order || (order == Axes::pages && has_ambiguous_images(shape)))) {
        return fmt::format(
            "say which axis of the 4-dimensional shape {} is which: `--axes chw` for (pages, channels, "
            "height, width), or `--axes hwc` for (pages, height, width, channels)",
            text);
    }
    if (!order && has_ambiguous_images(shape)) {
        return fmt::format(
            "say which axis of the shape {} is which: `--axes chw` for (channels, height, width), "
            "`--axes pages` for (pages, height, width), or `--axes hwc` for (height, width, channels)",
            text);
    }
    if (shape.channels > max_channels) {
        return fmt::format("the shape {} has more than {} channels, which come {}: {}", text, max_channels,
                           order == Axes::chw ? "first" : "last",
                           order == Axes::chw
                               ? "`--axes pages` takes a stack of images"
                               : "if it is channels-first, give `--axes chw`, and for a stack of "
                                 "images `--axes pages`");
    }
    if (shape.pages > max_pages)
        return fmt::format("the shape {} has more than {} pages: save it in parts", text, max_pages);
    return "";
}

std::string shape_text(const Header& header) {
    const std::span sides = std::span(header.shape).first(std::min<std::size_t>(header.shape.size(), 8));
    return fmt::format("({}{})", fmt::join(sides, ", "), sides.size() == 1 ? "," : "");
}

}  // namespace pixweld::npy
