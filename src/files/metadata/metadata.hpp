// The metadata of a result: each piece is kept, brought up to date or dropped, so that none is untrue.
#pragma once

#include "codecs/codec.hpp"
#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// `output` comes with the metadata of the input, and will be written in `container`. This leaves
/// descriptions and a map's tags to their own rules.
void follow_tags(Page& output, const PageChange& change, Container container);

}  // namespace pixweld
