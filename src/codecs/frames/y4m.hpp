// The header of a YUV4MPEG2 stream.
#pragma once

#include <string>
#include <string_view>

#include "codecs/findings.hpp"
#include "codecs/frames/ratio.hpp"
#include "codecs/page.hpp"

namespace pixweld::y4m {

inline constexpr std::string_view signature = "YUV4MPEG2";
inline constexpr std::string_view frame_marker = "FRAME";

// The keys of tags.
inline constexpr std::string_view rate = "F", aspect = "A", interlacing = "I", color_range = "XCOLORRANGE=";
/// mjpegtools' older way to say what C does, in capitals.
inline constexpr std::string_view subsampling = "XYSCSS=";

/// What each frame is, from the header's line after the signature. Throws a FileError.
Page parse_header(std::string_view line);

/// The whole line, with the page's tags in their order, and those of the size and the colour made true. Adds
/// to `findings` the tags that it has no room for.
std::string header_of(const Page& page, Findings& findings);

/// Whether there is a colour space for the format, whatever its siting.
bool holds(const Format& format);

/// Whether that colour space says where chroma lies. The others are read as sited on the left.
bool states_siting(const Format& format);

/// The names of the formats that it holds.
std::string format_list();

/// Unset if it is not stated.
std::optional<YuvRange> range_of(const StreamTags& tags);

bool is_interlaced(const StreamTags& tags);

/// Unset unless `text` is such as 16:9.
std::optional<Ratio> parse_ratio(std::string_view text);

}  // namespace pixweld::y4m
