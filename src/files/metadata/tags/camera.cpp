// Updates the few EXIF tags that describe the picture itself instead of how it was taken.
#include <cmath>

#include "codecs/exif/extract_metadata.hpp"
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/tag_rules.hpp"

namespace pixweld {
namespace {

// For a pair of tags with one for each axis, the constant is the number of the first.
constexpr std::uint32_t pixel_dimensions = 40962, focal_plane_resolutions = 41486, related_sides = 4097;
constexpr std::uint32_t subject_area = 37396, subject_location = 41492, focal_length_in_35_mm = 41989;
constexpr std::uint32_t exif_color_space = 40961, exif_gamma = 42240, interoperability_index = 1;

/// Sets the tag `first` to the width and the next one to the height, where they exist.
void set_sides(std::vector<Tag>& tags, std::uint32_t first, Size size) {
    for (Tag& tag : tags) {
        if (tag.number != first && tag.number != first + 1) continue;
        const std::int64_t side = tag.number == first ? size.width : size.height;
        tag.type = Tag::longs;
        tag.set_numbers(std::vector{static_cast<std::uint32_t>(side)});
    }
}

bool update_focal_plane(Tag& tag, const PixelTransform& transform) {
    if (tag.type != Tag::rationals || tag.count != 1) return false;
    const std::vector old = tag.numbers<std::uint32_t>();
    const std::size_t axis = transform.axis_from(tag.number - focal_plane_resolutions);
    const double step = std::abs(transform.axes.at(axis).step);
    tag.number = focal_plane_resolutions + static_cast<std::uint32_t>(axis);
    if (step != 1 && old[1] != 0)
        tag.set_numbers(std::vector{exif::fraction_of(old[0] / step / old[1], 0x1p-32)});
    return true;
}

bool update_subject(Tag& tag, const PixelTransform& transform) {
    const std::vector old = tag.numbers<std::uint16_t>();
    std::vector<double> numbers(old.begin(), old.end());
    if (tag.type != Tag::shorts || !coordinates::update_subject(numbers, transform)) return false;
    tag.set_numbers(std::vector<std::uint16_t>(numbers.begin(), numbers.end()));
    return true;
}

bool update_focal_length(Tag& tag, const PixelTransform& transform) {
    if (tag.count != 1 || (tag.type != Tag::shorts && tag.type != Tag::longs)) return false;
    const double length = std::round(static_cast<double>(exif::TiffVariant{}.load(tag.data)) *
                                     coordinates::crop_factor(transform));
    tag.type = Tag::shorts;
    tag.set_numbers(std::vector{static_cast<std::uint16_t>(std::min(length, 65535.0))});
    return length <= 65535;
}

/// Updates one EXIF tag. If it cannot be kept, reports that and returns false.
bool update_setting(Tag& tag, const PageChange& change) {
    const auto keep_if = [&](bool stays, const char* name, Cause cause) {
        if (!stays) change.findings.drop(name, cause);
        return stays;
    };
    const PixelTransform& transform = change.transform;
    switch (tag.number) {
        case exif_color_space:
        case exif_gamma: {
            const bool is_default = tag.type == Tag::shorts && tag.string() == "\xff\xff";
            return keep_if(is_default || change.keeps_colorimetry(), "colour space (EXIF)", Cause::requested);
        }
        case focal_plane_resolutions:
        case focal_plane_resolutions + 1:
            return keep_if(!change.moves() || update_focal_plane(tag, transform), "resolution of the sensor",
                           Cause::damaged);
        case subject_area:
        case subject_location:
            return keep_if(!change.moves() || update_subject(tag, transform),
                           "position of the subject (SubjectArea)", Cause::requested);
        case focal_length_in_35_mm:
            return keep_if(!change.moves() || update_focal_length(tag, transform),
                           "35 mm equivalent focal length", Cause::requested);
        default: return true;
    }
}

}  // namespace

void update_exif(Exif& exif, const PageChange& change) {
    set_sides(exif.camera, pixel_dimensions, change.output.size());
    if (change.moves()) set_sides(exif.interoperability, related_sides, change.output.size());
    // The interoperability index distinguishes sRGB from Adobe RGB.
    if (!change.keeps_colorimetry())
        std::erase_if(exif.interoperability,
                      [](const Tag& tag) { return tag.number == interoperability_index; });
    std::vector<Tag> kept;
    for (Tag& tag : exif.camera) {
        if (update_setting(tag, change)) kept.push_back(std::move(tag));
    }
    exif.camera = std::move(kept);
}

}  // namespace pixweld
