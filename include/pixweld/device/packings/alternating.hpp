// YUV 4:2:2 in one plane, in which luma and chroma samples alternate.
#pragma once

#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

/// Each sample is in the high bits of its 8-bit or 16-bit container.
template <int Bits, bool LumaFirst>
struct Alternating : YuvPacking<Bits, 2, 1> {
    static constexpr const char* help = LumaFirst ? "Y U Y V in one plane" : "U Y V Y in one plane";
    static constexpr int planes = 1, group = 2;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 4 * container_size(Bits); }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) {
        const int pair = channel == luma ? n : channel;
        return {0, high_in_container(Bits, 2 * pair + ((channel == luma) == LumaFirst ? 0 : 1))};
    }
};

struct Yuyv422 : Alternating<8, /*LumaFirst=*/true> {
    static constexpr const char* name = "yuyv422";
};
struct Uyvy422 : Alternating<8, /*LumaFirst=*/false> {
    static constexpr const char* name = "uyvy422";
};
struct Y210 : Alternating<10, /*LumaFirst=*/true> {
    static constexpr const char* name = "y210";
};

}  // namespace pixweld::device
