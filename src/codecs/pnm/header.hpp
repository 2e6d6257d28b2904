// The header of one image.
#pragma once

#include <bit>

#include "codecs/pnm/cursor.hpp"
#include "pixweld/format.hpp"

namespace pixweld::pnm {

struct Header {
    char kind = 0;  ///< What follows the P.
    bool starts_with_crlf = false;
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    Format format;  ///< Of the rows that are read.
    bool rgb = false;
    unsigned maxval = 1;
    double scale = 1;  ///< The magnitude of PFM's.
    std::endian order = std::endian::big;
    std::string tuple_type;  ///< PAM's, if `format` and `rgb` do not say all of it.
    Comments comments;

    bool is_plain() const { return kind <= '3'; }
    bool is_bitmap() const { return kind == '1' || kind == '4'; }
    bool is_float() const { return kind == 'f' || kind == 'F'; }

    /// In the file, unless it is plain.
    std::uint64_t row_bytes() const { return is_bitmap() ? (width + 7) / 8 : width * format.pixel_size(); }
};

/// What a comment means that touches a number. Netpbm's programs end the number there, but its specification,
/// which Pillow follows, lets the number go on after the comment.
enum class Touching { ends_number, within_number };

/// Stops right after the last word. Throws a FileError.
Header read_header(Cursor& cursor, Touching touching);

/// Empty if PAM has no name for such channels.
std::string tuple_type_of(const Format& format, bool rgb);

}  // namespace pixweld::pnm
