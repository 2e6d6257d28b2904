// Updates the PNG chunks that hold a size or a position, and the sBIT chunk.
#include <fmt/format.h>

#include "codecs/photo/bytes.hpp"
#include "codecs/photo/tags.hpp"
#include "core/text.hpp"
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/tag_rules.hpp"

namespace pixweld {
namespace {

coordinates::Pair signed_pair_at(std::string_view data, std::size_t offset) {
    return {1.0 * static_cast<std::int32_t>(photo::number_at(data, offset, 4)),
            1.0 * static_cast<std::int32_t>(photo::number_at(data, offset + 4, 4))};
}

std::string bytes_of_pair(coordinates::Pair pair) {
    std::string bytes;
    for (const double each : pair)
        bytes += photo::big_endian(std::llround(std::clamp(each, -0x7fffffffp0, 0x7fffffffp0)), 4);
    return bytes;
}

/// The position of the result's corner, in pixels, on a page that is scaled and rotated along with the image.
coordinates::Pair page_position(coordinates::Pair old, const PixelTransform& transform) {
    const coordinates::Pair corner = coordinates::VisibleArea(transform).corner;
    return coordinates::lengths(transform, {old[0] + corner[0], old[1] + corner[1]});
}

/// The new data of oFFs, which holds x, y and a unit (pixels or micrometres). Empty if it cannot be updated.
std::string offsets_after(std::string_view data, const PageChange& change) {
    if (data.size() != 9) return "";
    coordinates::Pair position = signed_pair_at(data, 0);
    if (data[8] == 0) return bytes_of_pair(page_position(position, change.transform)) + data[8];
    if (const coordinates::Pair corner = coordinates::VisibleArea(change.transform).corner;
        corner[0] + corner[1] > 1e-6) {
        const std::optional resolution = photo::resolution_of(change.input);
        if (!resolution || resolution->unit == photo::Resolution::Unit::none) return "";
        position[0] += 1e6 * corner[0] / (resolution->x * resolution->per_meter());
        position[1] += 1e6 * corner[1] / (resolution->y * resolution->per_meter());
    }
    if (change.transform.is_transposed()) std::swap(position[0], position[1]);
    return bytes_of_pair(position) + data[8];
}

/// The new data of sCAL, which holds a unit, and the pixel's width and height as text separated by a zero
/// byte. Empty if it is damaged.
std::string scale_after(std::string_view data, const PixelTransform& transform) {
    const std::size_t zero = data.find('\0', 1);
    if (zero == std::string_view::npos) return "";
    const std::array sides = {parse_exactly<double>(data.substr(1, zero - 1)),
                              parse_exactly<double>(data.substr(zero + 1))};
    if (!sides[0] || !sides[1]) return "";
    const coordinates::Pair now = coordinates::along_axes(transform, [&](PixelTransform::Axis axis, auto) {
        return *sides.at(axis.source) * std::abs(axis.step);
    });
    return fmt::format("{}{:.12g}{}{:.12g}", data[0], now[0], '\0', now[1]);
}

/// The new data of ImageMagick's caNv (the canvas size and the image's position) or vpAg (the canvas size and
/// a unit).
std::string canvas_after(std::string_view data, const PixelTransform& transform) {
    if (data.size() != 9 && data.size() != 16) return "";
    return bytes_of_pair(coordinates::lengths(transform, signed_pair_at(data, 0))) +
           (data.size() == 9 ? std::string(1, data[8])
                             : bytes_of_pair(page_position(signed_pair_at(data, 8), transform)));
}

}  // namespace

bool update_png_chunk(Tag& tag, const PageChange& change) {
    const std::string type = photo::big_endian(tag.number, 4);
    const std::string_view data = tag.string();
    if (type == "sBIT" && !change.keeps_channels && (data[0] != data[1] || data[0] != data[2])) return false;
    if (stays_valid(tag.describes, change)) return true;
    const std::string now = type == "oFFs"                     ? offsets_after(data, change)
                            : type == "sCAL"                   ? scale_after(data, change.transform)
                            : type == "caNv" || type == "vpAg" ? canvas_after(data, change.transform)
                                                               : "";
    tag.set_numbers(std::vector(now.begin(), now.end()));
    return !now.empty();
}

}  // namespace pixweld
