#include "files/metadata/metadata.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "codecs/exif/catalog.hpp"
#include "codecs/exif/ifd.hpp"
#include "codecs/photo/bytes.hpp"
#include "codecs/photo/tags.hpp"
#include "codecs/png/metadata_profile.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/descriptions.hpp"
#include "files/metadata/tags/geospatial_tags.hpp"
#include "files/metadata/tags/tag_rules.hpp"

namespace pixweld {
namespace {

void set_one_float(Tag& tag, double value) {
    tag.set_numbers(
        std::vector{static_cast<float>(std::min<double>(value, std::numeric_limits<float>::max()))});
}

/// Scales a resolution so that the image content keeps its physical size.
bool update_resolution(Tag& tag, const PixelTransform& transform) {
    const std::size_t axis = transform.axis_from(tag.number - Tag::x_resolution);
    tag.number = Tag::x_resolution + static_cast<std::uint32_t>(axis);
    set_one_float(tag, tag.numbers<float>()[0] / std::abs(transform.axes.at(axis).step));
    return true;
}

/// Updates XPosition or YPosition so that what remains after a crop stays at the same position on the page.
/// Positions are in the resolution's unit.
bool update_position(Tag& tag, const PageChange& change) {
    const std::size_t source = tag.number - Tag::x_position;
    const double pixels = coordinates::VisibleArea(change.transform).corner.at(source);
    tag.number = Tag::x_position + static_cast<std::uint32_t>(change.transform.axis_from(source));
    if (std::abs(pixels) < 1e-6) return true;
    const std::optional resolution = photo::resolution_of(change.input);
    // Without a resolution, a position of 0 is only a writer's default.
    if (!resolution && tag.numbers<float>()[0] == 0) tag.role = Role::derived;
    const double position =
        tag.numbers<float>()[0] + (resolution ? pixels / (source == 0 ? resolution->x : resolution->y) : 0);
    set_one_float(tag, position);
    return resolution && position >= 0;
}

/// Whether MinSampleValue or MaxSampleValue merely gives the limit of the sample type, which no step can
/// invalidate.
bool states_whole_range(const Tag& tag, const PageChange& change) {
    const Page& input = change.input;
    const double limit = tag.number == exif::min_sample_value ? 0
                         : input.maximum > 0                  ? input.maximum
                                                              : white_of(input.format);
    return tag.type == Tag::shorts &&
           std::ranges::all_of(tag.numbers<std::uint16_t>(),
                               [limit](std::uint16_t value) { return value == limit; });
}

/// Rearranges a tag that has one value per channel. If a channel is mixed from several, this works only if
/// all values are equal.
bool update_channels(Tag& tag, const PageChange& change) {
    const auto channels = static_cast<std::size_t>(change.output.format.channels);
    if (tag.count == 1 ||
        (change.keeps_channels && change.input.format.channels == change.output.format.channels))
        return true;
    if (static_cast<int>(tag.count) != change.input.format.channels || change.sources.size() != channels)
        return false;
    const auto size = static_cast<std::ptrdiff_t>(exif::size_of_type(tag.type));
    const bool are_alike = std::equal(tag.data.begin() + size, tag.data.end(), tag.data.begin());
    std::vector<std::byte> data;
    for (const int source : change.sources) {
        if (!are_alike && (source < 0 || source >= change.input.format.channels)) return false;
        const auto first = tag.data.begin() + (are_alike ? 0 : source * size);
        data.insert(data.end(), first, first + size);
    }
    tag.data = std::move(data);
    tag.count = static_cast<std::uint32_t>(channels);
    return true;
}

/// Updates a tag that describes the meaning of sample values, such as a black level.
bool update_levels(Tag& tag, const PageChange& change) {
    if ((tag.number == exif::min_sample_value || tag.number == exif::max_sample_value) &&
        states_whole_range(tag, change)) {
        tag.role = Role::derived;
        return change.keeps_type() && update_channels(tag, change);
    }
    if (change.input.storage.white_is_zero != change.output.storage.white_is_zero) return false;
    // TransferFunction has an entry for each code value, so it also depends on the sample type.
    if (tag.number == exif::transfer_function)
        return change.keeps_levels() && change.keeps_type() && change.keeps_channels;
    constexpr std::uint32_t black_level_pattern = 50713;
    return change.keeps_levels() &&
           (tag.number == black_level_pattern || tag.type == Tag::text || update_channels(tag, change));
}

/// Whether an ICC profile is for a different colour model than that of `page`.
bool is_foreign_profile(std::string_view profile, const Page& page) {
    const std::string_view space = profile.substr(std::min<std::size_t>(profile.size(), 16), 4);
    if (space == "CMYK") return !page.format.cmyk;
    if (space == "RGB ") return page.format.cmyk || (!page.palette && page.format.channels < 3);
    if (space == "GRAY") return page.format.cmyk || page.rgb;
    return space == "Lab " || space == "XYZ " || space == "YCbr";
}

bool update_profile(Tag& tag, const PageChange& change) {
    if (!is_foreign_profile(tag.string(), change.input))
        return stays_valid(tag.describes, change) && !is_foreign_profile(tag.string(), change.output);
    change.findings.warn("its ICC profile is for another colour model, and is ignored");
    tag.role = Role::derived;
    return false;
}

/// Returns false if the tag must be dropped, which the caller reports. So do the `update_` functions above.
bool update_tag(Tag& tag, const PageChange& change) {
    if (is_description(tag) || is_geospatial_tag(tag)) return true;
    switch (tag.number) {
        case Tag::xmp: return update_xmp(tag, change);
        case Tag::photoshop: return update_photoshop(tag, change);
        case Tag::icc_profile: return update_profile(tag, change);
        case exif::micro_manager: return update_micro_manager(tag, change);
        case Tag::x_resolution:
        case Tag::y_resolution: return update_resolution(tag, change.transform);
        case Tag::x_position:
        case Tag::y_position: return update_position(tag, change);
        case Tag::page_number: return !change.drops_pages;
        default:
            return tag.describes == Tag::Describes::levels ? update_levels(tag, change)
                                                           : stays_valid(tag.describes, change);
    }
}

void update_each(std::vector<Tag>& tags, const PageChange& change, bool (*update)(Tag&, const PageChange&)) {
    std::vector<Tag> kept;
    kept.reserve(tags.size());
    for (Tag& tag : tags) {
        if (update(tag, change)) {
            kept.push_back(std::move(tag));
        } else {
            change.findings.drop(tag.name, cause_of_drop(tag.describes), tag.role);
        }
    }
    tags = std::move(kept);
}

/// Whether the data after the image holds a depth map or a gain map, as some phones write. Samsung ends that
/// data with a list of its parts, and other makers mention the map in XMP.
bool trailer_overlays(const Page& page) {
    constexpr std::string_view samsung_depth_map("\0\0\xb1\x0a", 4);
    const Trailer& trailer = *page.trailer;
    const std::uint64_t size = std::min<std::uint64_t>(trailer.size, 1024);
    photo::Cursor cursor(*trailer.file, trailer.offset + trailer.size - size, 0);
    const std::string_view end = cursor.take(size);
    if (end.ends_with("SEFT") && end.find(samsung_depth_map, end.rfind("SEFH")) != std::string_view::npos)
        return true;
    const Tag* const xmp = photo::find_tag(page, Tag::xmp);
    return xmp != nullptr &&
           (has_substring(xmp->string(), "ns.google.com/photos/dd/") ||
            (page.appended_images.empty() && has_substring(xmp->string(), "ns.adobe.com/hdr-gain-map/")));
}

/// Drops the images and the trailer after a JPEG's or a PNG's image that the output cannot hold, or that
/// would no longer line up with it.
void update_appended_data(Page& output, const PageChange& change, Container container) {
    // A depth map or gain map may differ in size from its picture, so it stays valid after a plain resize.
    const bool lines_up = change.transform.only_scales();
    std::erase_if(output.appended_images, [&](const AppendedImage& picture) {
        const std::optional cause = container != Container::jpeg               ? Cause::container
                                    : !picture.overlays                        ? std::optional<Cause>()
                                    : !lines_up || !change.keeps_colorimetry() ? Cause::outdated
                                                                               : std::optional<Cause>();
        // Padding between pictures has no name, and is dropped silently.
        if (cause && !picture.bytes.name.empty()) change.findings.drop(picture.bytes.name, *cause);
        return cause.has_value();
    });
    if (!output.trailer) return;
    if (container != Container::jpeg && container != Container::png) {
        change.findings.drop(output.trailer->name, Cause::container);
    } else if (!lines_up && trailer_overlays(change.input)) {
        change.findings.drop("depth map or gain map", Cause::outdated);
    } else {
        return;
    }
    output.trailer.reset();
}

}  // namespace

bool stays_valid(Tag::Describes subject, const PageChange& change) {
    const bool same_channels = change.keeps_type() && change.keeps_channels;
    switch (subject) {
        case Tag::Describes::nothing_that_changes: return true;
        case Tag::Describes::color_model: return change.keeps_color_model();
        case Tag::Describes::colorimetry: return change.keeps_colorimetry();
        case Tag::Describes::levels: return change.keeps_levels();
        case Tag::Describes::units: return change.keeps_units();
        case Tag::Describes::field_of_view: return change.transform.only_scales();
        case Tag::Describes::layout: return same_channels && !change.moves() && !change.drops_pages;
        case Tag::Describes::channel_layout:
            return same_channels && change.input.storage.white_is_zero == change.output.storage.white_is_zero;
        case Tag::Describes::sample_values: return change.keeps_samples();
        case Tag::Describes::pixel_positions: return !change.moves();
        case Tag::Describes::stored_samples: break;
    }
    return false;
}

Cause cause_of_drop(Tag::Describes subject) {
    using enum Tag::Describes;
    constexpr std::array about_values = {color_model, colorimetry, levels, units, channel_layout};
    return std::ranges::count(about_values, subject) > 0 ? Cause::requested : Cause::outdated;
}

void update_tags(Page& output, const PageChange& change, Container container) {
    // XMP lists the appended images and the trailer, so they must be decided first.
    update_appended_data(output, change, container);
    update_each(output.tags, change, update_tag);
    update_each(output.png_chunks, change, update_png_chunk);
    update_each(output.jpeg_segments, change,
                [](Tag& tag, const PageChange& what) { return stays_valid(tag.describes, what); });
    update_exif(output.exif, change);
    if (!output.png_chunks.empty() && (container == Container::tiff || container == Container::jpeg))
        png::convert_to_icc_profile(output);
}

}  // namespace pixweld
