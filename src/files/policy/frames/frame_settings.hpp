// The part of a FilePlan that applies only to video: the stream header, interlacing, and the notes on YUV.
#pragma once

#include "files/metadata/pixel_transform.hpp"
#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Fills in the output's stream header and `fields`, and reports what the stream loses or what was assumed
/// about it. Throws a FileError if the pages differ too much to be frames of one stream.
void plan_frames(FilePlan& file_plan, const PixelTransform& transform, const FileOptions& options);

}  // namespace pixweld
