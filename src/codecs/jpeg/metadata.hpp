// Between the segments beside a JPEG's image and a page's metadata.
#pragma once

#include "codecs/jpeg/segments.hpp"
#include "codecs/page.hpp"

namespace pixweld::jpeg {

/// What a kind of segment starts with.
namespace mark {
using namespace std::string_view_literals;
inline constexpr auto jfif = "JFIF\0"sv, exif = "Exif\0"sv, xmp = "http://ns.adobe.com/xap/1.0/\0"sv,
                      extended_xmp = "http://ns.adobe.com/xmp/extension/\0"sv,
                      icc_profile = "ICC_PROFILE\0"sv, photoshop = "Photoshop 3.0\0"sv, mpf = "MPF\0"sv,
                      gain_map = "urn:iso:std:iso:ts:21496"sv;
}  // namespace mark

/// The name of a description that goes back into a comment, rather than into EXIF.
inline constexpr std::string_view comment_name = "JPEG comment";

void read_metadata(const Segments& segments, Page& page, Findings& findings);

/// Returns the segments that go first in the file, and reports what JPEG cannot hold.
std::string take_metadata(Page& page, Findings& findings);

/// Gives `page` the segments that have no tag of TIFF's, each with its name and with what it describes.
void keep_other_segments(const std::vector<const Segment*>& segments, Page& page, Findings& findings);

}  // namespace pixweld::jpeg
