// The part of a FilePlan that applies only to video: the stream header, interlacing, and the notes on YUV.
#pragma once

#include "files/metadata/pixel_transform.hpp"
#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Fills in the output's stream header and `fields`, and reports what the stream loses or what was assumed
/// about it. Throws a FileError if the pages differ too much to be frames of one stream.
void settle_frames(FilePlan& conversion, const PixelTransform& placement, const FileOptions& options);

}  // namespace pixweld
