// Positions on the ground under crop, resize, flip and rotate: each pixel of the result stays where it was.
#pragma once

#include "batch/maps/geotiff.hpp"
#include "batch/placement.hpp"
#include "codecs/findings.hpp"

namespace pixweld {

GeoTransform moved_transform(const GeoTransform& transform, const Placement& placement);
Rpc moved_rpc(const Rpc& rpc, const Placement& placement);

/// Where a column and row of the input are in the result.
std::array<double, 2> moved_position(std::array<double, 2> position, const Placement& placement);

/// Updates GeoTIFF's tags and the RPC tag. One that is malformed is dropped.
void follow_georeferencing(std::vector<Tag>& tags, const Placement& placement, Findings& findings);

}  // namespace pixweld
