// Updates Photoshop's image resources individually. A resource that is not listed here holds settings that no
// step affects.
#include "codecs/photo/photoshop.hpp"

#include <bit>

#include "codecs/photo/bytes.hpp"
#include "codecs/photo/tags.hpp"
#include "core/text.hpp"
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/tag_rules.hpp"

namespace pixweld {
namespace {

using photo::big_endian;
using photo::number_at;

double signed_at(std::string_view data, std::size_t offset) {
    return static_cast<std::int32_t>(number_at(data, offset, 4));
}

/// Stores a 32-bit big-endian integer. Returns false if the number does not fit.
bool put_signed(std::string& data, std::size_t offset, double number) {
    if (!(std::abs(number) < 0x7fffffffp0)) return false;
    data.replace(offset, 4, big_endian(std::llround(number), 4));
    return true;
}

/// A path is a list of records. A knot record has three points, each stored as y and then x, in fractions of
/// the image size with 24 fractional bits.
bool update_path(std::string& data, const PixelTransform& transform) {
    constexpr std::size_t record_size = 26;
    constexpr std::array<unsigned, 4> knots = {1, 2, 4, 5};
    if (transform.only_scales()) return true;
    for (std::size_t start = 0; start + record_size <= data.size(); start += record_size) {
        if (std::ranges::count(knots, number_at(data, start, 2)) == 0) continue;
        for (std::size_t at = start + 2; at < start + record_size; at += 8) {
            const auto [x, y] = coordinates::fraction(
                transform, {signed_at(data, at + 4) / 0x1p24, signed_at(data, at) / 0x1p24});
            if (!put_signed(data, at, y * 0x1p24) || !put_signed(data, at + 4, x * 0x1p24)) return false;
        }
    }
    return true;
}

/// Each axis has its pixels per inch, with 16 fractional bits, followed by two display units.
bool update_resolution_info(std::string& data, const PixelTransform& transform) {
    if (data.size() != 16) return false;
    if (transform.is_transposed()) std::rotate(data.begin(), data.begin() + 8, data.end());
    return put_signed(data, 0, signed_at(data, 0) / std::abs(transform.axes[0].step)) &&
           put_signed(data, 8, signed_at(data, 8) / std::abs(transform.axes[1].step));
}

/// After a header, each guide has its position in 32nds of a pixel, followed by the axis on which that is
/// measured.
bool update_guides(std::string& data, const PixelTransform& transform) {
    constexpr std::size_t header_size = 16, guide_size = 5;
    for (std::size_t at = header_size; at + guide_size <= data.size(); at += guide_size) {
        const std::size_t axis = transform.axis_from(data[at + 4] == 0 ? 0 : 1);
        data[at + 4] = static_cast<char>(axis);
        if (!put_signed(data, at, 32 * transform.axes.at(axis).to_result(signed_at(data, at) / 32)))
            return false;
    }
    return true;
}

/// The resource has a version, followed by the pixel's width divided by its height.
bool update_pixel_shape(std::string& data, const PixelTransform& transform) {
    if (data.size() != 12) return false;
    const auto ratio =
        std::bit_cast<double>(std::uint64_t{number_at(data, 4, 4)} << 32 | number_at(data, 8, 4));
    if (transform.is_transposed() && ratio > 0)
        data.replace(4, 8, big_endian(std::bit_cast<std::uint64_t>(1 / ratio), 8));
    return true;
}

/// Whether there are slices besides the default one, which Photoshop gives every image.
bool has_own_slices(std::string_view data) {
    constexpr std::size_t name = 20;
    if (number_at(data, 0, 4) != 6)
        return has_substring(data, "userGenerated") || has_substring(data, "layerGenerated");
    return number_at(data, name + 4 + std::size_t{2} * number_at(data, name, 4), 4) > 1;
}

/// How one kind of resource is treated. `name` is for Findings::drop.
struct ResourceRule {
    std::string_view name;
    Tag::Describes describes = Tag::Describes::nothing_that_changes;
    Role role = Role::content;
    /// Tried if the resource is no longer valid.
    bool (*update)(std::string&, const PixelTransform&) = nullptr;
};

ResourceRule rule_for(const photo::Resource& resource, const Page& input) {
    using enum Tag::Describes;
    const auto derived_if = [](bool condition) { return condition ? Role::derived : Role::content; };
    const auto has = [&](std::uint32_t number) { return photo::find_tag(input, number) != nullptr; };
    constexpr unsigned first_path = 2000, last_path = 2997;
    if (resource.signature != "8BIM") return {};
    if (resource.number >= first_path && resource.number <= last_path)
        return {"clipping path or other paths", pixel_positions, Role::content, update_path};
    switch (resource.number) {
        case 0x401: return {"work path", pixel_positions, Role::content, update_path};
        case 0x3ed: return {"copy of the resolution", pixel_positions, Role::derived, update_resolution_info};
        case 0x408: return {"Photoshop guides", pixel_positions, Role::content, update_guides};
        case 0x428: return {"pixel aspect ratio", pixel_positions, Role::derived, update_pixel_shape};
        case 0x41a: return {"Photoshop slices", pixel_positions, derived_if(!has_own_slices(resource.data))};
        case 0x40e:
        case 0x431: return {"colour samplers", pixel_positions, Role::derived};
        case 0x432: return {"Photoshop's measurement scale", pixel_positions};
        case 0x438: return {"Photoshop's count marks", pixel_positions};
        case 0xbb8: return {"shapes from which the paths were made", pixel_positions, Role::derived};
        case 0x406: return {"JPEG quality", sample_values, Role::derived};
        case 0x409:
        case 0x40c: return {"thumbnail", sample_values, Role::derived};
        case 0x400:
        case 0x402:
        case 0x429:
        case 0x42d:
        case 0x430: return {"state of the layers", sample_values, Role::derived};
        case 0x3ee:
        case 0x3ef:
        case 0x415:
        case 0x41d:
        case 0x42b:
        case 0x435: return {"names and colours of Photoshop's channels", color_model};
        case 0x40f: return {"ICC profile", colorimetry, derived_if(has(Tag::icc_profile))};
        case 0x422:
        case 0x423: return {"Photoshop's copy of EXIF", sample_values, derived_if(!input.exif.empty())};
        case 0x424: return {"Photoshop's copy of XMP", sample_values, derived_if(has(Tag::xmp))};
        default: return {};
    }
}

}  // namespace

bool update_photoshop(Tag& tag, const PageChange& change) {
    if (change.keeps_samples() && change.keeps_colorimetry()) return true;
    photo::Resources resources = photo::parse_resources(tag.string());
    if (!resources.is_whole) change.findings.drop("damaged part of its Photoshop resources", Cause::damaged);
    std::string kept;
    for (photo::Resource& resource : resources.list) {
        const ResourceRule rule = rule_for(resource, change.input);
        if (stays_valid(rule.describes, change) ||
            (rule.update != nullptr && rule.update(resource.data, change.transform))) {
            kept += photo::resource_bytes(resource);
        } else {
            change.findings.drop(std::string(rule.name), cause_of_drop(rule.describes), rule.role);
        }
    }
    tag.set_numbers(std::vector(kept.begin(), kept.end()));
    // Each dropped resource has already been reported by name, so the empty tag is dropped silently.
    if (kept.empty()) tag.role = Role::derived;
    return !kept.empty();
}

}  // namespace pixweld
