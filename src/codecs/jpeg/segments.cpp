#include "codecs/jpeg/segments.hpp"

#include <algorithm>

#include "pixweld/error.hpp"

namespace pixweld::jpeg {
namespace {

/// Four times the number of segments that the largest ICC profile takes.
constexpr std::size_t max_segments = 1024;

/// Skips any stray bytes between segments.
unsigned next_marker(photo::Cursor& cursor) {
    for (unsigned last = 0, byte = 0;; last = byte) {
        byte = cursor.take_number(1);
        if (last == 0xff && byte != 0xff && byte != 0) return byte;
    }
}

/// The SOF markers are 0xc0 to 0xcf, except for 0xc4, 0xc8 and 0xcc.
bool starts_frame(unsigned marker) {
    constexpr unsigned hierarchy = 0xde, jpeg_ls = 0xf7;
    return (marker >> 4 == 0xc && (marker % 4 != 0 || marker == sof0_marker)) || marker == hierarchy ||
           marker == jpeg_ls;
}

/// Whether the marker is TEM or a restart marker, neither of which has a length or data.
bool is_standalone_marker(unsigned marker) {
    return marker == 1 || (marker >= rst0_marker && marker < soi_marker);
}

bool is_metadata(unsigned marker) { return marker == com_marker || marker >> 4 == app0_marker >> 4; }

void keep_segment(Segment segment, Segments& segments) {
    if (segments.metadata.size() < max_segments) {
        segments.metadata.push_back(std::move(segment));
    } else {
        ++segments.dropped_count;
    }
}

/// Skips entropy-coded data and its restart markers. Unset at the end of the file.
std::optional<unsigned> marker_after_scan(photo::Cursor& cursor) {
    while (cursor.remaining() >= 2) {
        const std::string_view bytes = cursor.peek(2);
        std::size_t at = bytes.find('\xff');
        for (; at < bytes.size() - 1; at = bytes.find('\xff', at + 1)) {
            const auto marker = static_cast<unsigned char>(bytes[at + 1]);
            if (marker == 0 || marker == 0xff || is_standalone_marker(marker)) continue;
            cursor.skip(at + 2);
            return marker;
        }
        cursor.skip(bytes.size() - 1);
    }
    return std::nullopt;
}

/// A trailer may hold JPEGs of its own, so only a walk through the scans finds the end of the image. The walk
/// gives up at a marker that cannot belong to the image.
void find_end(const platform::File& file, std::uint64_t first_scan, Segments& segments) {
    constexpr unsigned huffman_tables = 0xc4, conditioning = 0xcc, restart_interval = 0xdd;
    photo::Cursor cursor(file, first_scan, 64 << 10);
    const std::string_view header = cursor.take(std::max(cursor.take_number(2), 2U) - 2);
    // That is so unless the image is progressive, or its first scan lacks some of its components.
    const bool has_one_scan = segments.frame.marker % 4 != 2 &&
                              photo::number_at(header, 0, 1) == photo::number_at(segments.frame.data, 5, 1);
    std::vector<Segment> segments_after_scan;
    while (const std::optional marker = marker_after_scan(cursor)) {
        if (*marker == eoi_marker) {
            segments.end = cursor.offset();
            for (Segment& segment : segments_after_scan) keep_segment(std::move(segment), segments);
            return;
        }
        const bool is_table = *marker == huffman_tables || *marker == conditioning ||
                              (*marker > sos_marker && *marker <= restart_interval);
        if (!is_metadata(*marker) && !is_table && (*marker != sos_marker || has_one_scan)) return;
        if (cursor.remaining() < 2) return;
        const std::size_t size = std::max(cursor.take_number(2), 2U) - 2;
        if (size >= cursor.remaining()) return;
        const std::uint64_t offset = cursor.offset();
        const std::string_view data = cursor.take(size);
        if (is_metadata(*marker) && segments_after_scan.size() <= max_segments)
            segments_after_scan.push_back({*marker, std::string(data), offset});
        if (has_one_scan && cursor.peek(1).front() != '\xff') return;
    }
}

}  // namespace

Segments read_segments(const platform::File& file) {
    Segments segments;
    photo::Cursor cursor(file, 2, 4096);
    for (unsigned marker = 0; (marker = next_marker(cursor)) != sos_marker;) {
        if (marker == eoi_marker) throw FileError("damaged JPEG: it ends before any image data");
        if (is_standalone_marker(marker) || marker == soi_marker) continue;
        const std::string_view data = cursor.take(std::max(cursor.take_number(2), 2U) - 2);
        if (starts_frame(marker) && segments.frame.marker == 0) segments.frame = {marker, std::string(data)};
        if (is_metadata(marker))
            keep_segment({marker, std::string(data), cursor.offset() - data.size()}, segments);
    }
    if (segments.frame.data.size() < 6) throw FileError("damaged JPEG: it has no frame header");
    segments.scan_bytes = cursor.remaining();
    find_end(file, cursor.offset(), segments);
    return segments;
}

}  // namespace pixweld::jpeg
