// Positions on the ground under crop, resize, flip and rotate: each pixel of the result stays where it was.
#pragma once

#include "codecs/findings.hpp"
#include "files/metadata/maps/geotiff.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld {

GeoTransform moved_transform(const GeoTransform& transform, const PixelTransform& placement);
Rpc moved_rpc(const Rpc& rpc, const PixelTransform& placement);

/// Where a column and row of the input are in the result.
std::array<double, 2> moved_position(std::array<double, 2> position, const PixelTransform& placement);

/// Updates GeoTIFF's tags and the RPC tag. One that is malformed is dropped.
void follow_georeferencing(std::vector<Tag>& tags, const PixelTransform& placement, Findings& findings);

}  // namespace pixweld
