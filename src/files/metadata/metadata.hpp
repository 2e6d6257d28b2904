// Updates the metadata of an output page. Each item is kept, updated or dropped, so that none is wrong for
// the result. Dropped content is reported to the PageChange's findings.
#pragma once

#include "codecs/codec.hpp"
#include "files/metadata/tags/page_change.hpp"

namespace pixweld {

/// `output` must start with a copy of the input's metadata, and will be written as `container`. Descriptions
/// and geospatial tags are left to `update_descriptions` and `update_geospatial_tags`.
void update_tags(Page& output, const PageChange& change, Container container);

}  // namespace pixweld
