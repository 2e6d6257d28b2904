// Between the chunks beside a PNG's image and a page's metadata.
//
// Two chunks depend on the header, and a page has them in a form that does not: bKGD as red, green and blue
// of 16 bits, and sBIT as the bits of red, green, blue and alpha.
#pragma once

#include "codecs/page.hpp"
#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// Of all such chunks as they are stored, and again of all that is inflated from them.
inline constexpr std::size_t most_metadata_bytes = 64 << 20;

struct Chunk {
    std::string type;
    std::string data;
};

/// The number that a chunk of this type has as a Tag.
inline std::uint32_t chunk_number(std::string_view type) { return photo::number_at(type, 0, 4); }

void read_metadata(const std::vector<Chunk>& chunks, const Header& header, Page& page, Findings& findings);

/// Returns the chunks that go between `header` and the image, and reports what PNG cannot hold.
std::string take_metadata(Page& page, const Header& header, Findings& findings);

}  // namespace pixweld::png
