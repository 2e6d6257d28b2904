// YUV 4:2:2 as SDI capture cards store it.
#pragma once

#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

/// 10-bit samples in the order U Y V Y, three in each 32-bit word.
struct V210 : YuvPacking<10, 2, 1> {
    static constexpr const char* name = "v210";
    static constexpr const char* help = "6 pixels in 16 bytes, rows padded to 128 bytes";
    static constexpr int planes = 1, group = 6, row_alignment = 128;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 16; }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) {
        const int sample = channel == luma ? 2 * n + 1 : 4 * n + 2 * channel;
        return {0, sample / 3 * 32 + sample % 3 * 10};
    }
};

}  // namespace pixweld::device
