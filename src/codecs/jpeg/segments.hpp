// The segments of a JPEG file, and where its image ends.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codecs/photo/bytes.hpp"

namespace pixweld::jpeg {

// The second byte of some markers.
inline constexpr unsigned baseline_frame = 0xc0, first_restart = 0xd0, image_start = 0xd8, image_end = 0xd9,
                          scan_start = 0xda, application = 0xe0, comment = 0xfe;

inline constexpr std::size_t most_segment_bytes = 65533;

struct Segment {
    unsigned marker = 0;
    std::string data;
    std::uint64_t offset = 0;  ///< Of `data` in the file.
};

struct Segments {
    Segment frame;
    std::vector<Segment> metadata;     ///< Comments and those of applications.
    std::size_t unkept = 0;            ///< How many more there are than `metadata` may have.
    std::uint64_t scan_bytes = 0;      ///< From the first scan to the end of the file.
    std::optional<std::uint64_t> end;  ///< Just past the marker that ends the image, if there is one.
};

/// Throws a FileError.
Segments read_segments(const platform::File& file);

inline std::string make_marker(unsigned marker) { return photo::big_endian(0xff00 + marker, 2); }

inline std::string make_segment(unsigned marker, std::string_view data) {
    return (make_marker(marker) + photo::big_endian(data.size() + 2, 2)).append(data);
}

}  // namespace pixweld::jpeg
