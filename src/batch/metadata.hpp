// The metadata of a result: each piece is kept, brought up to date or dropped, so that none is untrue.
#pragma once

#include "batch/tags/change.hpp"

namespace pixweld {

/// `output` comes with the metadata of the input. This leaves descriptions and a map's tags to their own
/// rules.
void follow_tags(Page& output, const PageChange& change);

}  // namespace pixweld
