#include "batch/metadata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "batch/georeferencing.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

constexpr std::uint32_t description_tag = 270;
constexpr std::array<std::uint32_t, 2> resolution_tags = {282, 283};
constexpr std::array<std::uint32_t, 2> position_tags = {286, 287};
constexpr std::uint32_t xmp_tag = 700;

bool stays_true(const Tag& tag, const Page& input, const Page& output, const Plan& plan) {
    switch (tag.describes) {
        case Tag::Describes::nothing_that_changes: return true;
        case Tag::Describes::color_model: return input.rgb == output.rgb;
        case Tag::Describes::layout:
            return input.format.type == output.format.type && input.format.channels == output.format.channels;
        case Tag::Describes::bands: return input.format.type == output.format.type && plan.keeps_channels();
        case Tag::Describes::stored_samples: return false;
        case Tag::Describes::places:
        case Tag::Describes::values: break;
    }
    return plan.is_identity();
}

/// Takes the items such as STATISTICS_MEAN out of GDAL's XML about the bands.
void drop_statistics(Tag& tag) {
    constexpr std::string_view opening = "<Item name=\"STATISTICS_";
    constexpr std::string_view closing = "</Item>";
    std::string_view rest = tag.string();
    std::string kept;
    while (!rest.empty()) {
        const std::size_t start = rest.find(opening);
        const std::size_t end = rest.find(closing, start);
        const bool found = end != std::string_view::npos;
        kept += found ? rest.substr(0, start) : rest;
        rest.remove_prefix(found ? end + closing.size() : rest.size());
    }
    tag.set_string(kept);
}

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [text](std::string_view word) { return mentions(text, word); });
}

/// tifffile's list of sides ends with those of a page. Returns whether they were found there.
bool update_shape(Tag& tag, const Page& input, Size size) {
    std::string text(tag.string());
    const std::size_t start = text.find("\"shape\": [");
    const std::size_t end = text.find(']', start);
    if (end == std::string::npos) return false;
    const int channels = input.format.channels;
    for (const bool with_channels : {true, false}) {
        if (with_channels ? input.storage.planar : channels > 1 && !input.storage.planar) continue;
        const std::string rest = with_channels ? fmt::format(", {}", channels) : "";
        const std::string sides = fmt::format("{}, {}{}", input.height, input.width, rest);
        const std::size_t first = end - std::min(sides.size(), end - start);
        if (text.compare(first, end - first, sides) != 0 || is_digit(text[first - 1])) continue;
        tag.set_string(
            text.replace(first, sides.size(), fmt::format("{}, {}{}", size.height, size.width, rest)));
        return true;
    }
    return false;
}

/// Returns false if the tag speaks of sizes or places in a way that cannot be brought up to date.
bool follow_placement(Tag& tag, const Page& input, const Placement& placement) {
    const std::string_view text = tag.string();
    const bool same_size = placement.input == placement.output;
    if (std::ranges::count(position_tags, tag.number) > 0) return placement.keeps_corner();
    if (tag.number == xmp_tag)
        return !mentions_any(
            text, {"ImageWidth", "PixelXDimension", "XResolution", "Region", "GPano:", "PixelsLeft"});
    if (tag.describes == Tag::Describes::bands) return !mentions_any(text, {"\"GEOLOCATION\"", "\"RPC\""});
    if (tag.number != description_tag) return true;
    // ImageJ takes the size of a pixel from the resolution, unless it is in its description.
    if (text.starts_with("ImageJ=")) return !mentions_any(text, {"xorigin=", "yorigin="});
    if (mentions_any(text, {"<OME", ":OME"})) return false;
    if (tag.describes == Tag::Describes::layout)
        return same_size || update_shape(tag, input, placement.output);
    return same_size || !mentions_any(text, {fmt::format("{}x{}", input.width, input.height),
                                             fmt::format("{} x {}", input.width, input.height)});
}

/// What the image shows keeps its size in the world.
void follow_resolution(std::vector<Tag>& tags, const Placement& placement) {
    for (Tag& tag : tags) {
        if (std::ranges::count(resolution_tags, tag.number) == 0) continue;
        const std::size_t axis = (tag.number == resolution_tags[0]) == placement.is_transposed() ? 1 : 0;
        const double resolution = tag.numbers<float>()[0] / std::abs(placement.axes.at(axis).step);
        tag.number = resolution_tags.at(axis);
        tag.set_numbers(
            std::vector{static_cast<float>(std::min<double>(resolution, std::numeric_limits<float>::max()))});
    }
}

}  // namespace

void follow_tags(const Page& input, Page& output, const Plan& plan, const Placement& placement,
                 std::set<std::string>& stale) {
    const bool moved = !placement.is_identity();
    std::vector<Tag> kept;
    for (Tag& tag : output.tags) {
        if (!stays_true(tag, input, output, plan) || (moved && !follow_placement(tag, input, placement))) {
            stale.insert(tag.name);
            continue;
        }
        if (tag.describes == Tag::Describes::bands && tag.type == Tag::text && !plan.is_identity())
            drop_statistics(tag);
        kept.push_back(std::move(tag));
    }
    output.tags = std::move(kept);
    if (!moved) return;
    follow_resolution(output.tags, placement);
    follow_georeferencing(output.tags, placement, stale);
}

}  // namespace pixweld
