// Where an image's bytes are. Shared with the host, which fills these in.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

struct Surface {
    Byte* data;
    Offset pitch;  ///< Bytes from one row to the next. May be negative.
};

}  // namespace pixweld::device
