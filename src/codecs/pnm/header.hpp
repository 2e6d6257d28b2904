// Parses the header of one PBM, PGM, PPM, PAM or PFM image.
#pragma once

#include <bit>

#include "codecs/pnm/cursor.hpp"
#include "pixweld/format.hpp"

namespace pixweld::pnm {

struct Header {
    char kind = 0;                  ///< The character after the P of the magic number.
    bool starts_with_crlf = false;  ///< CRLF follows the magic number, so the header may end with it too.
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    Format format;  ///< The format of the rows that the reader delivers.
    bool rgb = false;
    unsigned maxval = 1;
    double scale = 1;  ///< The magnitude of PFM's scale.
    std::endian order = std::endian::big;
    std::string tuple_type;  ///< PAM's TUPLTYPE, if `format` and `rgb` do not express all of it.
    Comments comments;

    /// Whether the samples are ASCII text, which Netpbm calls the plain format.
    bool is_plain() const { return kind <= '3'; }
    bool is_bitmap() const { return kind == '1' || kind == '4'; }
    bool is_float() const { return kind == 'f' || kind == 'F'; }

    /// The stored size of a row, unless the image is plain.
    std::uint64_t row_bytes() const { return is_bitmap() ? (width + 7) / 8 : width * format.pixel_size(); }
};

/// How to read a comment that directly follows a digit. Netpbm's programs end the number there, but its
/// specification, which Pillow follows, lets the number continue after the comment.
enum class AdjacentComment { ends_number, within_number };

/// Leaves the cursor right after the header's last token. Throws a FileError if the header is invalid.
Header read_header(Cursor& cursor, AdjacentComment adjacent_comment);

/// PAM's TUPLTYPE for such channels, or empty if it has none.
std::string tuple_type_of(const Format& format, bool rgb);

}  // namespace pixweld::pnm
