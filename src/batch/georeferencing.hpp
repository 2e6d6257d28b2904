// GeoTIFF's tags and RPC coefficients under crop, resize, flip and rotate.
#pragma once

#include <set>

#include "batch/placement.hpp"
#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld {

/// Keeps each pixel of the result where it was on the ground. A tag that is malformed is dropped, and its
/// name added to `findings`.
void follow_georeferencing(std::vector<Tag>& tags, const Placement& placement, Findings& findings);

}  // namespace pixweld
