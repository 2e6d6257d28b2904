// The few of EXIF's tags that speak of the picture rather than of how it was taken.
#include <cmath>

#include "batch/tags/photographs.hpp"
#include "codecs/exif/harvest.hpp"

namespace pixweld {
namespace {

// Where two tags say the same of each axis, the first.
constexpr std::uint32_t pixel_dimensions = 40962, focal_plane_resolutions = 41486, related_sides = 4097;
constexpr std::uint32_t subject_area = 37396, subject_location = 41492;

void set_sides(std::vector<Tag>& tags, std::uint32_t first, Size size) {
    for (Tag& tag : tags) {
        if (tag.number != first && tag.number != first + 1) continue;
        const std::int64_t side = tag.number == first ? size.width : size.height;
        tag.type = Tag::longs;
        tag.set_numbers(std::vector{static_cast<std::uint32_t>(side)});
    }
}

bool follow_focal_plane(Tag& tag, const Placement& placement) {
    if (tag.type != Tag::rationals || tag.count != 1) return false;
    const std::vector old = tag.numbers<std::uint32_t>();
    const std::size_t axis = placement.axis_from(tag.number - focal_plane_resolutions);
    const double step = std::abs(placement.axes.at(axis).step);
    tag.number = focal_plane_resolutions + static_cast<std::uint32_t>(axis);
    if (step != 1 && old[1] != 0)
        tag.set_numbers(std::vector{exif::fraction_of(old[0] / step / old[1], 0x1p-32)});
    return true;
}

/// A pixel, and then a diameter, or a width and a height, or nothing.
bool follow_subject(Tag& tag, const Placement& placement) {
    if (tag.type != Tag::shorts || tag.count < 2 || tag.count > 4) return false;
    const std::vector old = tag.numbers<std::uint16_t>();
    std::vector now = old;
    for (std::size_t n = 0; n < old.size(); ++n) {
        const Placement::Axis& axis = placement.axes.at(n % 2);
        const auto side = static_cast<double>(n % 2 == 0 ? placement.output.width : placement.output.height);
        const double value =
            n < 2 ? std::floor(axis.to_result(old[axis.source] + 0.5))
                  : std::round(old[std::min(2 + axis.source, old.size() - 1)] / std::abs(axis.step));
        if (value < 0 || value > 0xffff || (n < 2 && value >= side)) return false;
        now[n] = static_cast<std::uint16_t>(value);
    }
    tag.set_numbers(now);
    return true;
}

}  // namespace

void follow_exif(Exif& exif, const PageChange& change) {
    set_sides(exif.camera, pixel_dimensions, change.output.size());
    if (!change.moves()) return;
    set_sides(exif.interoperability, related_sides, change.output.size());
    std::vector<Tag> kept;
    for (Tag& tag : exif.camera) {
        if ((tag.number == focal_plane_resolutions || tag.number == focal_plane_resolutions + 1) &&
            !follow_focal_plane(tag, change.placement)) {
            change.findings.drop("EXIF FocalPlaneResolution", Cause::outdated);
        } else if ((tag.number == subject_area || tag.number == subject_location) &&
                   !follow_subject(tag, change.placement)) {
            change.findings.drop("EXIF SubjectArea", Cause::outdated);
        } else {
            kept.push_back(std::move(tag));
        }
    }
    exif.camera = std::move(kept);
}

}  // namespace pixweld
