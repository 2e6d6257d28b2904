// The rules for a map's tags: its place on the ground, and GDAL's items. maps/sidecar_plan.hpp has those for
// its sidecars.
#pragma once

#include "files/metadata/maps/sidecar_plan.hpp"
#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// Whether `follow_map_tags` is the rule for `tag`.
bool is_map_tag(const Tag& tag);

/// `output` already has its final nodata and `nodata_pixel`.
void follow_map_tags(Page& output, const PageChange& change);

}  // namespace pixweld
