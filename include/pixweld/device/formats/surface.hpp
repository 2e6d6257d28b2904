// The address and pitch of one plane of an image in device memory. It owns nothing. The host fills it in.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

struct Surface {
    Byte* data;
    Offset pitch;  ///< Bytes from one row to the next. May be negative.
};

}  // namespace pixweld::device
