#include "codecs/jpeg/segments.hpp"

#include <algorithm>

#include "pixweld/error.hpp"

namespace pixweld::jpeg {
namespace {

/// Room for the largest ICC profile, and three times as much again.
constexpr std::size_t most_segments = 1024;

/// Stray bytes between segments are passed over.
unsigned next_marker(photo::Cursor& cursor) {
    for (unsigned last = 0, byte = 0;; last = byte) {
        byte = cursor.take_number(1);
        if (last == 0xff && byte != 0xff && byte != 0) return byte;
    }
}

bool starts_frame(unsigned marker) {
    constexpr unsigned hierarchy = 0xde, jpeg_ls = 0xf7;
    return (marker >> 4 == 0xc && (marker % 4 != 0 || marker == baseline_frame)) || marker == hierarchy ||
           marker == jpeg_ls;
}

bool ends_with_image(const platform::File& file) {
    const std::size_t size = std::min<std::uint64_t>(file.size(), 4096);
    photo::Cursor cursor(file, file.size() - size, 0);
    const std::string_view tail = cursor.take(size);
    const std::size_t last = tail.find_last_not_of(std::string_view("\0\xff\r\n ", 5));
    return last == std::string_view::npos || tail.substr(0, last + 1).ends_with(make_marker(image_end));
}

}  // namespace

Segments read_segments(const platform::File& file) {
    Segments segments;
    photo::Cursor cursor(file, 2, 4096);
    for (unsigned marker = 0; (marker = next_marker(cursor)) != scan_start;) {
        if (marker == image_end) throw FileError("damaged JPEG: it ends before any image data");
        if (marker == 1 || (marker >= first_restart && marker <= image_start)) continue;
        const std::string_view data = cursor.take(std::max(cursor.take_number(2), 2U) - 2);
        if (starts_frame(marker) && segments.frame.marker == 0) segments.frame = {marker, std::string(data)};
        if (marker != comment && marker >> 4 != application >> 4) continue;
        if (segments.metadata.size() < most_segments) {
            segments.metadata.push_back({marker, std::string(data)});
        } else {
            ++segments.unkept;
        }
    }
    if (segments.frame.data.size() < 6) throw FileError("damaged JPEG: it has no frame header");
    segments.scan_bytes = cursor.remaining();
    segments.has_trailer = !ends_with_image(file);
    return segments;
}

}  // namespace pixweld::jpeg
