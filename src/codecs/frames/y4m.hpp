// Parses and builds the stream header of YUV4MPEG2 (Y4M), and maps its colour spaces to pixweld's formats.
#pragma once

#include <string>
#include <string_view>

#include "codecs/findings.hpp"
#include "codecs/frames/ratio.hpp"
#include "codecs/page.hpp"

namespace pixweld::y4m {

inline constexpr std::string_view signature = "YUV4MPEG2";
inline constexpr std::string_view frame_marker = "FRAME";

// The keys with which tags start.
inline constexpr std::string_view rate = "F", aspect = "A", interlacing = "I", color_range = "XCOLORRANGE=";
/// mjpegtools' older equivalent of the C tag, with its value in capitals.
inline constexpr std::string_view subsampling = "XYSCSS=";

/// Describes the frames, from the header line after the signature. Throws a FileError if it is invalid.
Page parse_header(std::string_view line);

/// The whole header line. It has the page's tags in their order, with those for the size and the colour space
/// updated. Tags that do not fit are reported to `findings`.
std::string header_of(const Page& page, Findings& findings);

/// Whether Y4M has a colour space for the format, whatever its chroma siting.
bool holds(const Format& format);

/// Whether the format's colour space specifies the chroma siting. The others are read as left-sited.
bool states_siting(const Format& format);

/// The names of the formats that Y4M can hold, separated by commas.
std::string format_list();

/// The range in XCOLORRANGE, or unset if there is none.
std::optional<YuvRange> range_of(const StreamTags& tags);

/// Whether the stream header says top field first, bottom field first, or mixed.
bool is_interlaced(const StreamTags& tags);

/// Parses a ratio such as 16:9. Unset if it is invalid.
std::optional<Ratio> parse_ratio(std::string_view text);

}  // namespace pixweld::y4m
