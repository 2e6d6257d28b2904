// PNG's three kinds of text chunk, and the compression that they share with the ICC profile.
#pragma once

#include <array>
#include <optional>

#include "codecs/png/metadata.hpp"

namespace pixweld::png {

struct Keyword {
    std::string_view word;
    std::uint32_t tag;

    /// Marks a tag as one that needs no EXIF.
    std::string tag_name() const { return "PNG text " + std::string(word); }
};

/// Those that TIFF has a tag for.
inline constexpr std::array<Keyword, 5> keywords = {{{"Title", 269},
                                                     {"Description", Tag::description},
                                                     {"Software", 305},
                                                     {"Author", 315},
                                                     {"Copyright", 33432}}};

inline constexpr std::string_view xmp_keyword = "XML:com.adobe.xmp";

/// The text of tEXt, zTXt or iTXt in UTF-8, or the profile of iCCP. Unset if it is damaged or inflates to
/// more than `room`, from which that is taken.
std::optional<std::string> content_of(const Chunk& chunk, std::size_t& room);

/// Whether it names its language or translates its keyword, which no tag can.
bool is_translated(const Chunk& chunk);

/// The bytes that ImageMagick and ExifTool write as text under "Raw profile type". Empty if damaged.
std::string decode_raw_profile(std::string_view text);

/// The reverse of `decode_raw_profile`, as a chunk.
std::string raw_profile_chunk(std::string_view kind, std::string_view bytes);

std::string text_chunk(std::string_view keyword, std::string_view text);
std::string profile_chunk(std::string_view profile);

}  // namespace pixweld::png
