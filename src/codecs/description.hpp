// Descriptions that are more than text.
#pragma once

#include "core/text.hpp"

namespace pixweld {

/// Whether the text tells a reader the image's shape or type, as those of OME, ImageJ and tifffile do.
inline bool states_layout(std::string_view description) {
    return description.starts_with("ImageJ=") || description.starts_with("shape=") ||
           mentions(description, "<OME") || mentions(description, ":OME") ||
           mentions(description, "\"shape\"");
}

}  // namespace pixweld
