// Decodes and builds PNG's text chunks (tEXt, zTXt and iTXt), and the iCCP chunk, which is compressed in the
// same way.
#pragma once

#include <array>
#include <optional>

#include "codecs/png/metadata.hpp"

namespace pixweld::png {

struct Keyword {
    std::string_view word;
    std::uint32_t tag;

    /// The Tag::name that marks a tag as coming from a text chunk, so that it is not also written to EXIF.
    std::string tag_name() const { return "PNG text " + std::string(word); }
};

/// The keywords that have an equivalent TIFF tag.
inline constexpr std::array<Keyword, 5> keywords = {{{"Title", 269},
                                                     {"Description", Tag::description},
                                                     {"Software", 305},
                                                     {"Author", 315},
                                                     {"Copyright", 33432}}};

inline constexpr std::string_view xmp_keyword = "XML:com.adobe.xmp";

/// The text of tEXt, zTXt or iTXt in UTF-8, or the profile of iCCP. The inflated size is subtracted from
/// `inflate_budget`. Unset if the chunk is damaged or inflates to more than that.
std::optional<std::string> content_of(const Chunk& chunk, std::size_t& inflate_budget);

/// Whether the chunk has a language tag or a translated keyword, which no TIFF tag can hold.
bool is_translated(const Chunk& chunk);

/// Decodes the hexadecimal text that ImageMagick and ExifTool write under "Raw profile type". Empty if it is
/// damaged.
std::string decode_raw_profile(std::string_view text);

/// The reverse of `decode_raw_profile`, as a chunk.
std::string raw_profile_chunk(std::string_view kind, std::string_view bytes);

std::string text_chunk(std::string_view keyword, std::string_view text);
std::string profile_chunk(std::string_view profile);

}  // namespace pixweld::png
