// Updates the regions that XMP marks in a picture, such as faces. Each is clipped to the part that the result
// shows.
#include "files/metadata/tags/places.hpp"
#include "files/metadata/tags/xmp_places.hpp"

namespace pixweld {
namespace {

/// The outcome of updating one region.
enum class RegionFate { follows, cropped_away, cannot_follow };

std::optional<double> number_of_field(const xmp::Value& value, std::string_view name) {
    const std::vector numbers = numbers_of(value.field(name));
    return numbers.size() == 1 ? std::optional(numbers[0]) : std::nullopt;
}

/// Updates an area whose x, y, width and height are in the fields `names`. A point has no width or height.
/// `anchor` says where x and y lie within the area: 0 for its corner, 0.5 for its centre.
RegionFate follow_area(const xmp::Value& area, std::array<std::string_view, 4> names, double anchor,
                       bool in_pixels, const PixelTransform& placement) {
    if (!in_pixels && placement.only_scales()) return RegionFate::follows;
    const places::Pair from = in_pixels ? places::sides_of(placement.input) : places::Pair{1, 1};
    const places::Pair to = in_pixels ? places::sides_of(placement.output) : places::Pair{1, 1};
    places::Box old{};
    for (const std::size_t n : {0, 1}) {
        const std::optional position = number_of_field(area, names.at(n));
        if (!position) return RegionFate::cannot_follow;
        old.sides.at(n) = number_of_field(area, names.at(n + 2)).value_or(0) / from.at(n);
        old.corner.at(n) = *position / from.at(n) - anchor * old.sides.at(n);
    }
    const std::optional now = places::box(placement, old);
    if (!now) return RegionFate::cropped_away;
    for (const std::size_t n : {0, 1}) {
        set_numbers(area.field(names.at(n)), {(now->corner.at(n) + anchor * now->sides.at(n)) * to.at(n)});
        set_numbers(area.field(names.at(n + 2)), {now->sides.at(n) * to.at(n)});
    }
    return RegionFate::follows;
}

/// Updates a region in the form that the Metadata Working Group and ACDSee use, where x and y give its
/// centre. A circle has a diameter instead of a width and a height.
RegionFate follow_centered_region(const xmp::Value& region, const PixelTransform& placement) {
    for (const std::string_view name : {"Area", "DLYArea", "ALGArea"}) {
        const xmp::Value area = region.field(name);
        if (!area) continue;
        if (area.field("d") && !placement.only_scales()) return RegionFate::cannot_follow;
        const RegionFate fate =
            follow_area(area, {"x", "y", "w", "h"}, 0.5, area.field("unit").text() == "pixel", placement);
        if (fate != RegionFate::follows) return fate;
    }
    return RegionFate::follows;
}

RegionFate follow_microsoft_region(const xmp::Value& region, const PixelTransform& placement) {
    const xmp::Value rectangle = region.field("Rectangle");
    if (!rectangle || placement.only_scales()) return RegionFate::follows;
    const std::vector old = numbers_of(rectangle);
    if (old.size() != 4) return RegionFate::cannot_follow;
    const std::optional now = places::box(placement, {{old[0], old[1]}, {old[2], old[3]}});
    if (!now) return RegionFate::cropped_away;
    set_numbers(rectangle, {now->corner[0], now->corner[1], now->sides[0], now->sides[1]});
    return RegionFate::follows;
}

RegionFate follow_iptc_region(const xmp::Value& region, const PixelTransform& placement) {
    const xmp::Value boundary = region.field("RegionBoundary");
    const bool in_pixels = boundary.field("rbUnit").text() == "pixel";
    if (!boundary || (!in_pixels && placement.only_scales())) return RegionFate::follows;
    if (boundary.field("rbShape").text() != "rectangle") return RegionFate::cannot_follow;
    return follow_area(boundary, {"rbX", "rbY", "rbW", "rbH"}, 0, in_pixels, placement);
}

}  // namespace

bool follow_xmp_regions(xmp::Property& property, const PageChange& change) {
    const bool is_centered =
        (property.schema == "mwg-rs" || property.schema == "acdsee-rs") && property.name() == "Regions";
    const bool is_microsoft = property.schema == "MP" && property.name() == "RegionInfo";
    if (!is_centered && !is_microsoft &&
        (property.schema != "Iptc4xmpExt" || property.name() != "ImageRegion"))
        return true;
    const xmp::Value list = is_centered    ? property.field("RegionList")
                            : is_microsoft ? property.field("Regions")
                                           : property;
    const auto follow = is_centered    ? follow_centered_region
                        : is_microsoft ? follow_microsoft_region
                                       : follow_iptc_region;
    const std::string name = "marked faces or regions (XMP Regions)";
    if (!list && !property.items().empty() && !change.placement.only_scales()) {
        change.findings.drop(name, Cause::outdated);
        return false;
    }
    for (xmp::Value& region : list.items()) {
        const RegionFate fate = follow(region, change.placement);
        if (fate == RegionFate::follows) continue;
        region.remove();
        if (fate == RegionFate::cannot_follow) change.findings.drop(name, Cause::outdated);
        if (fate == RegionFate::cropped_away)
            change.findings.drop("marks of the regions outside the crop", Cause::requested);
    }
    const xmp::Value sides = property.field("AppliedToDimensions");
    set_numbers(sides.field("w"), {static_cast<double>(change.output.width)});
    set_numbers(sides.field("h"), {static_cast<double>(change.output.height)});
    return true;
}

}  // namespace pixweld
