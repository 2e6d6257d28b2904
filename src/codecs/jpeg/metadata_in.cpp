// Turns a JPEG's APPn and COM segments into a page's metadata.
#include <fmt/format.h>

#include <map>

#include "codecs/exif/exif.hpp"
#include "codecs/jpeg/extended_xmp.hpp"
#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/tags.hpp"

namespace pixweld::jpeg {
namespace {

using photo::consume;

/// Metadata that is spread over several segments, or that can be applied only after the EXIF.
struct GatheredMetadata {
    std::string exif, photoshop;
    std::vector<std::string_view> xmp, extended_xmp;
    /// The parts of the ICC profile, by sequence number from 1.
    std::multimap<unsigned, std::string_view> profile;
    unsigned profile_parts = 0;
    std::optional<photo::Resolution> resolution;
    std::vector<std::string_view> comments;
    bool has_second_exif = false;
};

/// After the version come the unit, and the densities across and down. A ratio of 1:1 without a unit is
/// ignored.
void gather_jfif(std::string_view data, GatheredMetadata& found) {
    using Unit = photo::Resolution::Unit;
    const Unit unit = data[2] == 1 ? Unit::inch : data[2] == 2 ? Unit::centimeter : Unit::none;
    const double x = photo::number_at(data, 3, 2);
    const double y = photo::number_at(data, 5, 2);
    if (unit != Unit::none || x != y) found.resolution = {x, y, unit};
}

/// Returns false for a segment that has no equivalent TIFF tag, and is to be kept as bytes.
bool gather(const Segment& segment, GatheredMetadata& found) {
    std::string_view data = segment.data;
    // Whether this is an APP`number` segment that starts with `start` and has at least `min_size` more bytes.
    // If so, `start` is removed from `data`.
    const auto take_identifier = [&](unsigned number, std::string_view start, std::size_t min_size = 0) {
        return segment.marker == app0_marker + number && data.size() >= start.size() + min_size &&
               consume(data, start);
    };
    if (segment.marker == com_marker) {
        found.comments.push_back(data);
    } else if (take_identifier(0, identifier::jfif, 7)) {
        gather_jfif(data, found);
    } else if (take_identifier(1, identifier::exif, 1)) {
        // An EXIF block that is too long for one segment continues in the next.
        data.remove_prefix(1);
        if (!found.exif.empty() && (data.starts_with("II*") || data.starts_with({"MM\0*", 4}))) {
            found.has_second_exif |= data != found.exif;
        } else if (!found.has_second_exif) {
            found.exif += data;
        }
    } else if (take_identifier(1, identifier::xmp)) {
        if (std::ranges::count(found.xmp, data) == 0) found.xmp.push_back(data);
    } else if (take_identifier(1, identifier::extended_xmp)) {
        found.extended_xmp.push_back(data);
    } else if (take_identifier(2, identifier::icc_profile, 2)) {
        found.profile.emplace(photo::number_at(data, 0, 1), data.substr(2));
        found.profile_parts = photo::number_at(data, 1, 1);
    } else if (take_identifier(13, identifier::photoshop)) {
        found.photoshop += data;
    } else {
        // These say how the image is encoded, or hold a thumbnail.
        return take_identifier(14, "Adobe") || take_identifier(0, "AVI1") || take_identifier(0, "JFXX");
    }
    return true;
}

void put_profile(const GatheredMetadata& found, Page& page, Findings& findings) {
    if (found.profile.empty()) return;
    std::string profile;
    unsigned expected = 0;
    bool is_whole = found.profile.size() == std::max(found.profile_parts, 1U);
    for (const auto& [sequence_number, part] : found.profile) {
        is_whole = is_whole && (sequence_number == ++expected || found.profile.size() == 1);
        profile += part;
    }
    if (is_whole) return photo::put_tag(page, Tag::icc_profile, profile);
    findings.drop("ICC profile", Cause::damaged);
}

/// A comment becomes the description if the page has none and the text has no zero byte. Otherwise it stays a
/// segment.
void put_comment(std::string_view data, Page& page) {
    const std::string_view text = data.substr(0, data.find_last_not_of('\0') + 1);
    if (text.empty()) return;
    if (photo::find_tag(page, Tag::description) == nullptr && text.find('\0') == std::string_view::npos)
        return photo::put_tag(page, Tag::description, text, std::string(comment_name));
    page.jpeg_segments.push_back(photo::opaque_tag(com_marker, std::string(comment_name), {}, data));
}

}  // namespace

void read_metadata(const Segments& segments, Page& page, Findings& findings) {
    GatheredMetadata found;
    std::vector<const Segment*> others;
    for (const Segment& segment : segments.metadata) {
        if (!gather(segment, found)) others.push_back(&segment);
    }
    keep_other_segments(others, page, findings);
    if (!found.exif.empty()) exif::read_block(photo::bytes_of(found.exif), page, findings);
    if (found.resolution) photo::put_resolution(page, *found.resolution, findings);
    put_profile(found, page, findings);
    photo::put_tag(page, Tag::xmp, join_xmp(found.xmp, found.extended_xmp, findings));
    photo::apply_xmp_orientation(page);
    photo::put_photoshop(page, std::move(found.photoshop));
    for (const std::string_view text : found.comments) put_comment(text, page);

    if (found.has_second_exif) findings.drop("second EXIF block", Cause::unsupported);
    if (segments.dropped_count > 0)
        findings.drop(fmt::format("metadata after the first {} segments", segments.metadata.size()),
                      Cause::unsupported);
}

}  // namespace pixweld::jpeg
