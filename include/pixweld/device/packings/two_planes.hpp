// Semi-planar YUV, as hardware decoders produce it: a plane of luma, and a plane of chroma pairs.
#pragma once

#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

/// Each sample is in the high bits of its 8-bit or 16-bit container.
template <int Bits, int Down, int First = blue_difference>
struct TwoPlanes : YuvPacking<Bits, 2, Down> {
    static constexpr const char* help =
        First == blue_difference ? "a plane of Y, and one of U and V" : "a plane of Y, and one of V and U";
    static constexpr int planes = 2, group = 2;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 2 * container_size(Bits); }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) {
        if (channel == luma) return {0, high_in_container(Bits, n)};
        return {1, high_in_container(Bits, channel == First ? 0 : 1)};
    }
};

struct Nv12 : TwoPlanes<8, 2> {
    static constexpr const char* name = "nv12";
};
struct Nv21 : TwoPlanes<8, 2, red_difference> {
    static constexpr const char* name = "nv21";
};
struct P010 : TwoPlanes<10, 2> {
    static constexpr const char* name = "p010";
};
struct Nv16 : TwoPlanes<8, 1> {
    static constexpr const char* name = "nv16";
};
struct P216 : TwoPlanes<16, 1> {
    static constexpr const char* name = "p216";
};

}  // namespace pixweld::device
