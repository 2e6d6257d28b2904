// Splits a JPEG file into its marker segments and finds the end of its image, without decoding it. Also
// builds segments.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codecs/photo/bytes.hpp"

namespace pixweld::jpeg {

// Markers, by the byte that follows 0xFF.
inline constexpr unsigned sof0_marker = 0xc0, rst0_marker = 0xd0, soi_marker = 0xd8, eoi_marker = 0xd9,
                          sos_marker = 0xda, app0_marker = 0xe0, com_marker = 0xfe;

/// The most data in a segment, whose 16-bit length counts its own two bytes too.
inline constexpr std::size_t max_segment_bytes = 65533;

struct Segment {
    unsigned marker = 0;
    std::string data;
    std::uint64_t offset = 0;  ///< The file offset of `data`.
};

struct Segments {
    Segment frame;                  ///< The first SOF (start of frame) segment, which gives the image's size.
    std::vector<Segment> metadata;  ///< The APPn and COM segments.
    std::size_t dropped_count = 0;  ///< The number of such segments that were past the limit of `metadata`.
    std::uint64_t scan_bytes = 0;   ///< The bytes from the first scan to the end of the file.
    std::optional<std::uint64_t> end;  ///< The offset just past the EOI marker, if there is one.
};

/// Throws a FileError if the file is truncated or damaged before its first scan.
Segments read_segments(const platform::File& file);

inline std::string make_marker(unsigned marker) { return photo::big_endian(0xff00 + marker, 2); }

inline std::string make_segment(unsigned marker, std::string_view data) {
    return (make_marker(marker) + photo::big_endian(data.size() + 2, 2)).append(data);
}

}  // namespace pixweld::jpeg
