// Encodes a small picture as a PNG or JPEG file in memory. Any thread may call it.
#pragma once

#include <cstddef>
#include <vector>

#include "pixweld/image.hpp"

namespace pixweld {

enum class PictureEncoding {
    png,   ///< 8-bit RGBA.
    jpeg,  ///< 8-bit RGB at quality 90, for a picture that is opaque.
};

/// `picture` has the format rgba. The file has no metadata.
std::vector<std::byte> encode_picture(const ConstView& picture, PictureEncoding encoding);

}  // namespace pixweld
