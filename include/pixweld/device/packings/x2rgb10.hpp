// RGB in 32-bit words, as 10-bit displays take it.
#pragma once

#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

struct X2rgb10 : RgbPacking<10> {
    static constexpr const char* name = "x2rgb10";
    static constexpr const char* help = "a 32-bit word with blue lowest";
    static constexpr int planes = 1, group = 1;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 4; }
    static PIXWELD_CONSTEXPR Field field(int channel, int /*n*/) { return {0, 20 - 10 * channel}; }
};

}  // namespace pixweld::device
