// Updates georeferencing for a crop, resize, flip or rotation, so that every pixel of the result keeps its
// position on the ground.
#pragma once

#include "codecs/findings.hpp"
#include "files/metadata/maps/geotiff.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld {

/// Each `moved_` function restates its first argument, which refers to the input's pixels, for the result's.
GeoTransform moved_transform(const GeoTransform& geotransform, const PixelTransform& transform);
Rpc moved_rpc(const Rpc& rpc, const PixelTransform& transform);

/// Converts a column and row of the input to those of the result.
std::array<double, 2> moved_position(std::array<double, 2> position, const PixelTransform& transform);

/// Updates the GeoTIFF tags and the RPC (rational polynomial coefficients) tag. A malformed tag is dropped
/// and reported.
void update_georeferencing(std::vector<Tag>& tags, const PixelTransform& transform, Findings& findings);

}  // namespace pixweld
