// Builds the header tags of a Y4M output from the input's, updating those that the steps invalidate.
#pragma once

#include "codecs/page.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld {

/// The size, colour format and field order are not updated here. An input that is not Y4M gets default tags.
StreamTags stream_tags_of(const Page& input, const Format& target, const PixelTransform& transform,
                          const FileOptions& options);

}  // namespace pixweld
