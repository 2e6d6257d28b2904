// Updates XMP property by property. A packet in which nothing changes keeps its bytes.
#include "codecs/photo/xmp.hpp"

#include "core/text.hpp"
#include "files/metadata/tags/tag_rules.hpp"
#include "files/metadata/tags/xmp_geometry.hpp"

namespace pixweld {
namespace {

/// A group of properties that cannot be updated, and so are either kept as they are or dropped.
struct XmpRule {
    std::string_view schema;  ///< Empty for names that several makers use, each in its own namespace.
    std::string_view names;   ///< Each name has a space before and after it.
    Tag::Describes describes;
    std::string_view part = "";  ///< The name to pass to Findings::drop. Empty for derived data.
};

constexpr auto xmp_rules = std::to_array<XmpRule>({
    {"xmp", " Thumbnails ", Tag::Describes::sample_values},
    {"tiff", " NativeDigest ", Tag::Describes::pixel_positions},
    {"exif", " NativeDigest ", Tag::Describes::pixel_positions},
    {"tiff", " BitsPerSample SamplesPerPixel ", Tag::Describes::channel_layout},
    {"tiff", " PhotometricInterpretation ", Tag::Describes::color_model},
    {"photoshop", " ColorMode ", Tag::Describes::color_model},
    {"photoshop", " ICCProfile ", Tag::Describes::colorimetry},
    {"exif", " ColorSpace Gamma ", Tag::Describes::colorimetry, "colour space (EXIF)"},
    {"tiff", " WhitePoint PrimaryChromaticities ", Tag::Describes::colorimetry, "white point and primaries"},
    {"tiff", " TransferFunction ", Tag::Describes::levels, "transfer function"},
    {"", " BlackLevel BlackCurrent DarkRowValue ", Tag::Describes::levels, "black level"},
    {"", " RadiometricCalibration TlinearGain ", Tag::Describes::units, "radiometric calibration"},
});

/// Phones use XMP to list what follows the picture in its file, such as a gain map or a video. Returns false
/// if `property` refers only to appended data that were dropped.
bool update_appended_data_list(xmp::Property& property, const PageChange& change) {
    const auto has_overlay = [](const Page& page) {
        return std::ranges::any_of(page.appended_images, &AppendedImage::overlays);
    };
    const bool lost_trailer = change.input.trailer && !change.output.trailer;
    const bool lost_maps = has_overlay(change.input) ? !has_overlay(change.output) : lost_trailer;
    const std::string_view name = property.name();
    if (property.schema == "hdrgm") return !lost_maps;
    if (property.schema == "Device") return !lost_trailer;
    if (property.schema == "GCamera" && (name.starts_with("MotionPhoto") || name.starts_with("MicroVideo")))
        return !lost_trailer;
    if (property.schema != "Container" || name != "Directory" || (!lost_trailer && !lost_maps)) return true;
    for (xmp::Value& item : property.items()) {
        const std::string_view kind =
            (item.field("Item") ? item.field("Item") : item).field("Semantic").text();
        if (kind == "MotionPhoto" ? lost_trailer : kind != "Primary" && lost_maps) item.remove();
    }
    return property.items().size() > 1;
}

bool update_property(xmp::Property& property, const PageChange& change) {
    if (property.schema == "tiff" && property.name() == "Orientation")
        property.set_text(std::to_string(change.output.orientation));
    const std::string word = " " + std::string(property.name()) + " ";
    for (const XmpRule& rule : xmp_rules) {
        if ((!rule.schema.empty() && rule.schema != property.schema) || !has_substring(rule.names, word))
            continue;
        if (stays_valid(rule.describes, change)) break;
        if (!rule.part.empty()) change.findings.drop(std::string(rule.part), cause_of_drop(rule.describes));
        return false;
    }
    return update_appended_data_list(property, change) &&
           (!change.moves() || update_xmp_geometry(property, change));
}

}  // namespace

bool update_xmp(Tag& tag, const PageChange& change) {
    const xmp::Packet packet(tag.string());
    if (!packet) return !change.moves();
    const std::string before = packet.text();
    // A rule may read other properties, so none is removed until all have been examined.
    std::vector<xmp::Property> dropped;
    for (xmp::Property property : packet.properties()) {
        if (!update_property(property, change)) dropped.push_back(property);
    }
    for (xmp::Property& property : dropped) property.remove();
    if (const std::string after = packet.text(); after != before)
        tag.set_numbers(std::vector(after.begin(), after.end()));
    return true;
}

}  // namespace pixweld
