// Between the chunks beside a PNG's image and a page's metadata.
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

void read_metadata(const std::vector<Chunk>& chunks, const Header& header, Page& page, Findings& findings);

/// Returns the chunks that go between `header` and the image, and warns of what PNG cannot hold.
std::string take_metadata(Page& page, const Header& header, Findings& findings);

}  // namespace pixweld::png
