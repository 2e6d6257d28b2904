// Converts between a PNG's ancillary chunks and a page's metadata.
//
// Two chunks depend on the colour type and bit depth, and a page holds them in a form that does not: bKGD as
// 16-bit red, green and blue, and sBIT as the bits of red, green, blue and alpha.
#pragma once

#include "codecs/page.hpp"
#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// The limit on the stored size of all ancillary chunks, and separately on all that is inflated from them.
inline constexpr std::size_t max_metadata_bytes = 64 << 20;

struct Chunk {
    std::string type;
    std::string data;
};

/// The Tag::number of a chunk of this type.
inline std::uint32_t chunk_number(std::string_view type) { return photo::number_at(type, 0, 4); }

void read_metadata(const std::vector<Chunk>& chunks, const Header& header, Page& page, Findings& findings);

/// Takes the metadata out of `page` as the chunks between IHDR and IDAT, and reports what PNG cannot hold.
std::string take_metadata(Page& page, const Header& header, Findings& findings);

}  // namespace pixweld::png
