// Updates the geospatial tags of a page: its GeoTIFF georeferencing and GDAL's metadata items.
// maps/sidecar_plan.hpp handles the sidecars.
#pragma once

#include "files/metadata/maps/sidecar_plan.hpp"
#include "files/metadata/tags/page_change.hpp"

namespace pixweld {

/// Whether `tag` is handled by `update_geospatial_tags`.
bool is_geospatial_tag(const Tag& tag);

/// `output` must already have its final `nodata` and `nodata_pixel`.
void update_geospatial_tags(Page& output, const PageChange& change);

}  // namespace pixweld
