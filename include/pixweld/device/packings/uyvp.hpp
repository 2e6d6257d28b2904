// YUV 4:2:2 as RFC 4175 sends it over a network.
#pragma once

#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

/// 10-bit samples in the order U Y V Y, with no padding between them.
struct Uyvp : YuvPacking<10, 2, 1> {
    static constexpr const char* name = "uyvp";
    static constexpr const char* help = "2 pixels in 5 bytes, as RFC 4175";
    static constexpr int planes = 1, group = 2;
    static constexpr bool big_endian = true;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 5; }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) {
        return {0, 10 * (channel == luma ? 2 * n + 1 : 2 * channel)};
    }
};

}  // namespace pixweld::device
