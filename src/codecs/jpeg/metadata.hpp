// Converts between a JPEG's APPn and COM segments and a page's metadata. Damaged metadata is reported to the
// findings, and does not fail the file.
#pragma once

#include "codecs/jpeg/segments.hpp"
#include "codecs/page.hpp"

namespace pixweld::jpeg {

/// The identifiers with which the known kinds of APPn segment start.
namespace identifier {
using namespace std::string_view_literals;
inline constexpr auto jfif = "JFIF\0"sv, exif = "Exif\0"sv, xmp = "http://ns.adobe.com/xap/1.0/\0"sv,
                      extended_xmp = "http://ns.adobe.com/xmp/extension/\0"sv,
                      icc_profile = "ICC_PROFILE\0"sv, photoshop = "Photoshop 3.0\0"sv, mpf = "MPF\0"sv,
                      gain_map = "urn:iso:std:iso:ts:21496"sv;
}  // namespace identifier

/// The Tag::name of a description that came from a COM segment, and goes back into one rather than into EXIF.
inline constexpr std::string_view comment_name = "JPEG comment";

void read_metadata(const Segments& segments, Page& page, Findings& findings);

/// Takes the metadata out of `page` as the segments that follow SOI, and reports what JPEG cannot hold.
std::string take_metadata(Page& page, Findings& findings);

/// Adds to `page` the segments that have no equivalent TIFF tag, each with its name and what it describes.
void keep_other_segments(const std::vector<const Segment*>& segments, Page& page, Findings& findings);

}  // namespace pixweld::jpeg
