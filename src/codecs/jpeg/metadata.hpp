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
                      icc_profile = "ICC_PROFILE\0"sv, photoshop = "Photoshop 3.0\0"sv;
}  // namespace mark

/// The name of a description that goes back into a comment, rather than into EXIF.
inline constexpr std::string_view comment_name = "JPEG comment";

void read_metadata(const Segments& segments, Page& page, Findings& findings);

/// Returns the segments that go first in the file, and warns of what JPEG cannot hold.
std::string take_metadata(Page& page, Findings& findings);

/// Takes the IPTC record out of Photoshop's resources. Unlike most of them, it outlives a change of the
/// pixels.
std::string take_iptc(std::string& resources);

/// As one of Photoshop's resources.
std::string iptc_resource(std::string_view record);

}  // namespace pixweld::jpeg
