// Classifies the APPn segments that are copied as bytes, with a table of the known kinds and a rule for the
// rest.
#include <fmt/format.h>

#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/tags.hpp"
#include "core/text.hpp"

namespace pixweld::jpeg {
namespace {

using namespace std::string_view_literals;
using enum Tag::Describes;

struct KnownSegment {
    unsigned number;  ///< The n of APPn.
    std::string_view identifier;
    std::string_view name;
    Tag::Describes describes = nothing_that_changes;
    Role role = Role::content;
};

constexpr auto known_segments = std::to_array<KnownSegment>({
    {1, "FLIR\0"sv, "thermal measurements (FLIR)", field_of_view},
    {2, identifier::mpf, "index of further pictures (MPF)", nothing_that_changes, Role::derived},
    {2, identifier::gain_map, "version of the gain map", nothing_that_changes, Role::derived},
    {2, "FPXR\0"sv, "preview (FlashPix)", sample_values, Role::derived},
    {3, "Meta\0"sv, "camera settings (Kodak)"},
    {3, "Stim\0"sv, "layout of the stereo pair", pixel_positions},
    {3, "_JPSJPS_"sv, "layout of the stereo pair", field_of_view},
    {4, "FPXR\0"sv, "preview (FlashPix)", sample_values, Role::derived},
    {4, "SCALADO"sv, "index of the coded image", stored_samples, Role::derived},
    {5, "RMETA\0"sv, "camera settings (Ricoh)"},
    {6, "GoPro\0"sv, "camera settings (GoPro)"},
    {7, "DJI-DBG"sv, "camera settings (DJI)"},
    {8, "SPIFF\0"sv, "SPIFF header", stored_samples, Role::derived},
    {10, "AROT\0"sv, "HDR gain curve (Apple)", colorimetry, Role::derived},
    {11, "JP"sv, "content credentials or other JUMBF boxes", stored_samples},
    {11, "HDR_RI "sv, "HDR ratio image", field_of_view},
    {12, "Ducky"sv, "comment and copyright (Save for Web)"},
});

/// The position of an embedded JPEG in `data`, or npos.
std::size_t start_of_jpeg(std::string_view data) {
    std::size_t first = std::string_view::npos;
    for (const char marker : "\xdb\xc4\xe0\xe1"sv)
        first = std::min(first, data.find(std::string("\xff\xd8\xff") + marker));
    return first;
}

/// All unknown segments with the same marker. They are judged together, as a record may continue in the next
/// segment.
struct SegmentFamily {
    std::size_t size = 0;
    bool has_picture = false;

    /// Small families hold settings. Large ones may have a value for each pixel, as a thermal camera's do.
    Tag::Describes subject() const {
        constexpr std::size_t max_settings = 32 << 10;
        return has_picture ? sample_values : size > max_settings ? field_of_view : nothing_that_changes;
    }
};

const KnownSegment* known_segment(const Segment& segment) {
    const auto* const found = std::ranges::find_if(known_segments, [&](const KnownSegment& known) {
        return segment.marker == app0_marker + known.number && segment.data.starts_with(known.identifier);
    });
    return found == known_segments.end() ? nullptr : found;
}

std::string name_of_segment(const Segment& segment) {
    const std::string identifier(segment.data.begin(), std::ranges::find_if_not(segment.data, is_letter));
    return fmt::format("private data (JPEG APP{}{}{:.20})", segment.marker - app0_marker,
                       identifier.size() < 3 ? "" : " ", identifier.size() < 3 ? "" : identifier);
}

}  // namespace

void keep_other_segments(const std::vector<const Segment*>& segments, Page& page, Findings& findings) {
    constexpr std::size_t max_preview_offset = 8;
    std::array<SegmentFamily, 16> families;
    std::vector<const Segment*> kept;
    bool in_preview = false;
    bool has_sound = false;
    bool has_screen_preview = false;
    for (const Segment* segment : segments) {
        const std::string_view data = segment->data;
        has_sound |= data.starts_with("FPXR") && has_substring(data, "A\0u\0d\0i\0o"sv);
        has_screen_preview |= data.starts_with("FPXR") && has_substring(data, "S\0c\0r\0e\0e\0n"sv);
        if (known_segment(*segment) == nullptr) {
            // A bare JPEG is a preview, which continues in later segments up to its EOI marker.
            const std::size_t start = start_of_jpeg(data);
            if (start <= max_preview_offset || in_preview) {
                in_preview = !has_substring(data, "\xff\xd9") && data.size() > max_segment_bytes / 2;
                continue;
            }
            SegmentFamily& family = families.at(segment->marker - app0_marker);
            family.size += data.size();
            family.has_picture |=
                start != std::string_view::npos && has_substring(data.substr(start), {"\xff\xc0\0", 3});
        }
        kept.push_back(segment);
    }
    for (const Segment* segment : kept) {
        const KnownSegment* const known = known_segment(*segment);
        Tag tag = photo::opaque_tag(segment->marker, "", {}, segment->data);
        if (known == nullptr) {
            tag.name = name_of_segment(*segment);
            tag.describes = families.at(segment->marker - app0_marker).subject();
        } else if (has_sound && known->identifier.starts_with("FPXR")) {
            tag.name = "sound recording (FlashPix)";
            tag.describes = has_screen_preview ? sample_values : nothing_that_changes;
        } else {
            tag.name = known->name;
            tag.describes = known->describes;
            tag.role = known->role;
        }
        // The image is always re-encoded, so what describes the old encoding is dropped.
        if (tag.describes == stored_samples) {
            findings.drop(tag.name, Cause::unsupported, tag.role);
        } else {
            page.jpeg_segments.push_back(std::move(tag));
        }
    }
}

}  // namespace pixweld::jpeg
