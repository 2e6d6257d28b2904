// The part of a conversion that only whole frames have.
#pragma once

#include "files/metadata/pixel_transform.hpp"
#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Settles the header and the fields of the frames, and says what a stream loses or gains on its way. Throws
/// a FileError if the pages cannot be frames of one stream.
void settle_frames(FilePlan& conversion, const PixelTransform& placement, const FileOptions& options);

}  // namespace pixweld
