// The header of a Y4M result: the input's tags, brought up to date where the steps would make them untrue.
#pragma once

#include "codecs/page.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld {

/// Apart from the size, the colour and the order of the fields. An input that is no Y4M gets defaults.
StreamTags stream_tags_of(const Page& input, const Format& target, const PixelTransform& placement,
                          const FileOptions& options);

}  // namespace pixweld
