// XMP, property by property. One may be an attribute or an element.
#include <fmt/format.h>

#include <cmath>

#include "batch/tags/markup.hpp"
#include "batch/tags/photographs.hpp"
#include "codecs/exif/harvest.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

using Names = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view name, Names starts) {
    return std::ranges::any_of(starts, [name](std::string_view start) { return name.starts_with(start); });
}

/// Two properties that say the same of each axis.
struct XmpPair {
    enum class Kind { side, density, position, panorama };

    Kind kind;
    std::array<std::string_view, 2> names;
};

constexpr auto xmp_pairs = std::to_array<XmpPair>({
    {XmpPair::Kind::side, {"tiff:ImageWidth", "tiff:ImageLength"}},
    {XmpPair::Kind::side, {"tiff:ImageWidth", "tiff:ImageHeight"}},
    {XmpPair::Kind::side, {"exif:PixelXDimension", "exif:PixelYDimension"}},
    {XmpPair::Kind::density, {"tiff:XResolution", "tiff:YResolution"}},
    {XmpPair::Kind::density, {"exif:FocalPlaneXResolution", "exif:FocalPlaneYResolution"}},
    {XmpPair::Kind::position, {"drone-dji:CalibratedOpticalCenterX", "drone-dji:CalibratedOpticalCenterY"}},
    {XmpPair::Kind::panorama, {"GPano:CroppedAreaImageWidthPixels", "GPano:CroppedAreaImageHeightPixels"}},
    {XmpPair::Kind::panorama, {"GPano:FullPanoWidthPixels", "GPano:FullPanoHeightPixels"}},
    {XmpPair::Kind::panorama, {"GPano:CroppedAreaLeftPixels", "GPano:CroppedAreaTopPixels"}},
});

bool follow_pair(const XmpPair& pair, std::string& name, std::string& value, const Placement& placement) {
    const std::size_t own = name == pair.names[0] ? 0 : 1;
    const std::optional number = number_in(value);
    if (!number) return false;
    if (pair.kind == XmpPair::Kind::side) {
        value = std::to_string(own == 0 ? placement.output.width : placement.output.height);
        return true;
    }
    const std::size_t index = placement.axis_from(own);
    const Placement::Axis& axis = placement.axes.at(index);
    name = pair.names.at(index);
    if (pair.kind == XmpPair::Kind::density) {
        value = fmt::format("{}", fmt::join(exif::fraction_of(*number / std::abs(axis.step), 0x1p-32), "/"));
    } else if (pair.kind == XmpPair::Kind::position) {
        value = fmt::format("{}", axis.to_result(*number));
    } else {
        value = fmt::format("{:.0f}", *number / axis.step);
    }
    return true;
}

/// Returns false if the property speaks of places in a way that cannot be brought up to date.
bool follow_places(std::string& name, std::string& value, const Placement& placement) {
    if (starts_with_any(name, {"exif:SubjectArea", "exif:SubjectLocation", "drone-dji:DewarpData",
                               "Iptc4xmpExt:ImageRegion"}))
        return false;
    // These are in shares of the whole picture, or in millimetres.
    if (!placement.only_scales() &&
        starts_with_any(name, {"mwg-rs:Regions", "MP:RegionInfo", "acdsee-rs:Regions", "GPano:", "crs:Crop",
                               "crs:HasCrop", "Camera:PrincipalPoint"}))
        return false;
    if (name == "drone-dji:CalibratedFocalLength") {
        const std::optional pixels = number_in(value);
        const double step = std::abs(placement.axes[0].step);
        if (pixels) value = fmt::format("{}", *pixels / step);
        // Sides are rounded, so the two steps are seldom quite the same.
        return pixels && std::abs(std::abs(placement.axes[1].step) / step - 1) < 0.01;
    }
    for (const XmpPair& pair : xmp_pairs) {
        if (std::ranges::count(pair.names, name) > 0) return follow_pair(pair, name, value, placement);
    }
    return true;
}

bool is_about_old_file(std::string_view name, const PageChange& change) {
    // Gain maps and videos that follow a JPEG's picture.
    return starts_with_any(name, {"hdrgm:", "GCamera:MotionPhoto", "GCamera:MicroVideo"}) ||
           (!change.keeps_samples() && starts_with_any(name, {"xmp:Thumbnails", "xap:Thumbnails"})) ||
           (!(change.keeps_type() && change.keeps_channels) &&
            starts_with_any(name, {"tiff:BitsPerSample", "tiff:SamplesPerPixel"})) ||
           (!change.keeps_color_model() &&
            starts_with_any(
                name, {"photoshop:ColorMode", "photoshop:ICCProfile", "tiff:PhotometricInterpretation"}));
}

bool follow_property(std::string& name, std::string& value, const PageChange& change) {
    // Where it stands alone it has not been applied, and stays for those who heed it.
    if (name == "tiff:Orientation" && (change.input.exif.states_orientation || change.input.orientation != 1))
        value = "1";
    if (!is_about_old_file(name, change) && (!change.moves() || follow_places(name, value, change.placement)))
        return true;
    change.findings.drop("XMP's " + (name.starts_with("GPano:") ? "GPano" : name.substr(0, 40)),
                         Cause::outdated);
    return false;
}

}  // namespace

bool follow_xmp(Tag& tag, const PageChange& change) {
    const std::optional result = edit_xml(tag.string(), [&](XmlElement& element) {
        std::string nothing;
        if (!follow_property(element.name, element.text ? *element.text : nothing, change)) return false;
        element.edit_attributes(
            [&](XmlAttribute& each) { return follow_property(each.name, each.value, change); });
        return true;
    });
    if (!result || !mentions(*result, "<")) return !change.moves();
    tag.set_numbers(std::vector(result->begin(), result->end()));
    return true;
}

}  // namespace pixweld
