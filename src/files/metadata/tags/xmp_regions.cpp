// Updates the regions that XMP marks in a picture, such as faces. Each is clipped to the part that the result
// shows.
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/xmp_geometry.hpp"

namespace pixweld {
namespace {

/// The outcome of updating one region.
enum class RegionOutcome { updated, cropped_away, cannot_update };

std::optional<double> number_of_field(const xmp::Value& value, std::string_view name) {
    const std::vector numbers = numbers_of(value.field(name));
    return numbers.size() == 1 ? std::optional(numbers[0]) : std::nullopt;
}

/// Updates an area whose x, y, width and height are in the fields `names`. A point has no width or height.
/// `anchor` says where x and y lie within the area: 0 for its corner, 0.5 for its centre.
RegionOutcome update_area(const xmp::Value& area, std::array<std::string_view, 4> names, double anchor,
                          bool in_pixels, const PixelTransform& transform) {
    if (!in_pixels && transform.only_scales()) return RegionOutcome::updated;
    const coordinates::Pair from =
        in_pixels ? coordinates::sides_of(transform.input) : coordinates::Pair{1, 1};
    const coordinates::Pair to =
        in_pixels ? coordinates::sides_of(transform.output) : coordinates::Pair{1, 1};
    coordinates::Box old{};
    for (const std::size_t n : {0, 1}) {
        const std::optional position = number_of_field(area, names.at(n));
        if (!position) return RegionOutcome::cannot_update;
        old.sides.at(n) = number_of_field(area, names.at(n + 2)).value_or(0) / from.at(n);
        old.corner.at(n) = *position / from.at(n) - anchor * old.sides.at(n);
    }
    const std::optional now = coordinates::box(transform, old);
    if (!now) return RegionOutcome::cropped_away;
    for (const std::size_t n : {0, 1}) {
        set_numbers(area.field(names.at(n)), {(now->corner.at(n) + anchor * now->sides.at(n)) * to.at(n)});
        set_numbers(area.field(names.at(n + 2)), {now->sides.at(n) * to.at(n)});
    }
    return RegionOutcome::updated;
}

/// Updates a region in the form that the Metadata Working Group and ACDSee use, where x and y give its
/// centre. A circle has a diameter instead of a width and a height.
RegionOutcome update_centered_region(const xmp::Value& region, const PixelTransform& transform) {
    for (const std::string_view name : {"Area", "DLYArea", "ALGArea"}) {
        const xmp::Value area = region.field(name);
        if (!area) continue;
        if (area.field("d") && !transform.only_scales()) return RegionOutcome::cannot_update;
        const RegionOutcome outcome =
            update_area(area, {"x", "y", "w", "h"}, 0.5, area.field("unit").text() == "pixel", transform);
        if (outcome != RegionOutcome::updated) return outcome;
    }
    return RegionOutcome::updated;
}

RegionOutcome update_microsoft_region(const xmp::Value& region, const PixelTransform& transform) {
    const xmp::Value rectangle = region.field("Rectangle");
    if (!rectangle || transform.only_scales()) return RegionOutcome::updated;
    const std::vector old = numbers_of(rectangle);
    if (old.size() != 4) return RegionOutcome::cannot_update;
    const std::optional now = coordinates::box(transform, {{old[0], old[1]}, {old[2], old[3]}});
    if (!now) return RegionOutcome::cropped_away;
    set_numbers(rectangle, {now->corner[0], now->corner[1], now->sides[0], now->sides[1]});
    return RegionOutcome::updated;
}

RegionOutcome update_iptc_region(const xmp::Value& region, const PixelTransform& transform) {
    const xmp::Value boundary = region.field("RegionBoundary");
    const bool in_pixels = boundary.field("rbUnit").text() == "pixel";
    if (!boundary || (!in_pixels && transform.only_scales())) return RegionOutcome::updated;
    if (boundary.field("rbShape").text() != "rectangle") return RegionOutcome::cannot_update;
    return update_area(boundary, {"rbX", "rbY", "rbW", "rbH"}, 0, in_pixels, transform);
}

}  // namespace

bool update_xmp_regions(xmp::Property& property, const PageChange& change) {
    const bool is_centered =
        (property.schema == "mwg-rs" || property.schema == "acdsee-rs") && property.name() == "Regions";
    const bool is_microsoft = property.schema == "MP" && property.name() == "RegionInfo";
    if (!is_centered && !is_microsoft &&
        (property.schema != "Iptc4xmpExt" || property.name() != "ImageRegion"))
        return true;
    const xmp::Value list = is_centered    ? property.field("RegionList")
                            : is_microsoft ? property.field("Regions")
                                           : property;
    const auto update = is_centered    ? update_centered_region
                        : is_microsoft ? update_microsoft_region
                                       : update_iptc_region;
    const std::string name = "marked faces or regions (XMP Regions)";
    if (!list && !property.items().empty() && !change.transform.only_scales()) {
        change.findings.drop(name, Cause::outdated);
        return false;
    }
    for (xmp::Value& region : list.items()) {
        const RegionOutcome outcome = update(region, change.transform);
        if (outcome == RegionOutcome::updated) continue;
        region.remove();
        if (outcome == RegionOutcome::cannot_update) change.findings.drop(name, Cause::outdated);
        if (outcome == RegionOutcome::cropped_away)
            change.findings.drop("marked faces or regions from outside the crop", Cause::requested);
    }
    const xmp::Value sides = property.field("AppliedToDimensions");
    set_numbers(sides.field("w"), {static_cast<double>(change.output.width)});
    set_numbers(sides.field("h"), {static_cast<double>(change.output.height)});
    return true;
}

}  // namespace pixweld
