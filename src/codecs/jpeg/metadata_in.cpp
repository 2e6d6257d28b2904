#include <fmt/format.h>

#include <map>

#include "codecs/exif/exif.hpp"
#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/tags.hpp"
#include "core/text.hpp"

namespace pixweld::jpeg {
namespace {

using photo::consume;

/// What is spread over segments, or must wait for the EXIF to be read.
struct Gathered {
    std::string exif, xmp, photoshop;
    std::multimap<unsigned, std::string_view> profile;  ///< By its place, from 1.
    unsigned profile_parts = 0;
    std::optional<photo::Resolution> resolution;
    std::vector<std::string_view> comments;
    std::vector<std::string> dropped;
};

void gather_jfif(std::string_view data, Gathered& found) {
    using Unit = photo::Resolution::Unit;
    const Unit unit = data[2] == 1 ? Unit::inch : data[2] == 2 ? Unit::centimeter : Unit::none;
    const double x = photo::number_at(data, 3, 2);
    const double y = photo::number_at(data, 5, 2);
    if (unit != Unit::none || x != y) found.resolution = {x, y, unit};
    if (photo::number_at(data, 7, 2) != 0) found.dropped.emplace_back("the thumbnail");
}

/// Returns false for a segment that is of no kind that has a tag.
bool gather(const Segment& segment, Gathered& found) {
    std::string_view data = segment.data;
    const auto is = [&](unsigned number, std::string_view start, std::size_t least = 0) {
        return segment.marker == application + number && data.size() >= start.size() + least &&
               consume(data, start);
    };
    if (segment.marker == comment) {
        found.comments.push_back(data);
    } else if (is(0, mark::jfif, 7)) {
        gather_jfif(data, found);
    } else if (is(1, mark::exif, 1)) {
        // One that is too long for a segment goes on in the next.
        data.remove_prefix(1);
        if (!found.exif.empty() && (data.starts_with("II*") || data.starts_with({"MM\0*", 4}))) {
            found.dropped.emplace_back("a second EXIF block");
        } else {
            found.exif += data;
        }
    } else if (is(1, mark::xmp)) {
        if (found.xmp.empty()) found.xmp = data;
        if (found.xmp != data) found.dropped.emplace_back("a second XMP packet");
    } else if (is(2, mark::icc_profile, 2)) {
        found.profile.emplace(photo::number_at(data, 0, 1), data.substr(2));
        found.profile_parts = photo::number_at(data, 1, 1);
    } else if (is(13, mark::photoshop)) {
        found.photoshop += data;
    } else if (is(0, "JFXX")) {
        found.dropped.emplace_back("the thumbnail");
    } else if (is(2, "MPF") || is(2, "urn:iso:std:iso:ts:21496")) {
        found.dropped.emplace_back("the further pictures (MPF), such as a preview or a gain map");
    } else if (is(11, "JP")) {
        found.dropped.emplace_back("JUMBF boxes, such as content credentials");
    } else {
        // These say how the image is encoded.
        return is(14, "Adobe") || is(0, "AVI1");
    }
    return true;
}

void put_profile(Gathered& found, Page& page) {
    if (found.profile.empty()) return;
    std::string profile;
    unsigned expected = 0;
    bool is_whole = found.profile.size() == std::max(found.profile_parts, 1U);
    for (const auto& [place, part] : found.profile) {
        is_whole = is_whole && (place == ++expected || found.profile.size() == 1);
        profile += part;
    }
    if (is_whole) return photo::put_tag(page, Tag::icc_profile, profile);
    found.dropped.emplace_back("an ICC profile whose parts do not add up");
}

/// Phones list here the gain map or video that follows the image in its file.
void drop_directory(std::string& xmp) {
    for (const std::string_view name : {"Container:Directory>", "GContainer:Directory>"}) {
        const std::size_t start = xmp.find("<" + std::string(name));
        const std::size_t end = xmp.find("</" + std::string(name), start);
        if (end != std::string::npos) xmp.erase(start, end + 2 + name.size() - start);
    }
}

void put_comment(std::string_view data, Page& page) {
    const std::string_view text = data.substr(0, data.find_last_not_of('\0') + 1);
    if (text.empty()) return;
    if (photo::find_tag(page, Tag::description) == nullptr && text.find('\0') == std::string_view::npos)
        return photo::put_tag(page, Tag::description, text, std::string(comment_name));
    page.jpeg_segments.push_back(photo::opaque_tag(comment, std::string(comment_name), {}, data));
}

Tag segment_tag(const Segment& segment) {
    if (segment.data.starts_with(mark::extended_xmp))
        return photo::opaque_tag(segment.marker, "extended XMP", {}, segment.data);
    // There is no telling what an unknown one says of the pixels.
    const std::string name(segment.data.begin(), std::ranges::find_if_not(segment.data, is_letter));
    return photo::opaque_tag(
        segment.marker,
        fmt::format("JPEG APP{}{}{:.20}", segment.marker - application, name.empty() ? "" : " ", name),
        Tag::Describes::values, segment.data);
}

}  // namespace

void read_metadata(const Segments& segments, Page& page, Findings& findings) {
    Gathered found;
    for (const Segment& segment : segments.metadata) {
        if (!gather(segment, found)) page.jpeg_segments.push_back(segment_tag(segment));
    }
    if (!found.exif.empty()) exif::read_block(photo::bytes_of(found.exif), page, findings);
    if (found.resolution) photo::put_resolution(page, *found.resolution, findings);
    put_profile(found, page);
    drop_directory(found.xmp);
    photo::put_tag(page, Tag::xmp, found.xmp);
    photo::put_tag(page, Tag::iptc, take_iptc(found.photoshop));
    photo::put_tag(page, Tag::photoshop, found.photoshop);
    for (const std::string_view text : found.comments) put_comment(text, page);

    if (segments.has_trailer) found.dropped.emplace_back("the data that follows the image");
    if (segments.unkept > 0) {
        found.dropped.push_back(
            fmt::format("{} segments after the first {}", segments.unkept, segments.metadata.size()));
    }
    photo::warn_of_dropped(std::move(found.dropped), findings);
}

}  // namespace pixweld::jpeg
