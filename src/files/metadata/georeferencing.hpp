// Updates georeferencing for a crop, resize, flip or rotation, so that every pixel of the result keeps its
// position on the ground.
#pragma once

#include "codecs/findings.hpp"
#include "files/metadata/maps/geotiff.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld {

GeoTransform moved_transform(const GeoTransform& transform, const PixelTransform& placement);
Rpc moved_rpc(const Rpc& rpc, const PixelTransform& placement);

/// Converts a column and row of the input to those of the result.
std::array<double, 2> moved_position(std::array<double, 2> position, const PixelTransform& placement);

/// Updates the GeoTIFF tags and the RPC (rational polynomial coefficients) tag. A malformed tag is dropped
/// and reported.
void follow_georeferencing(std::vector<Tag>& tags, const PixelTransform& placement, Findings& findings);

}  // namespace pixweld
