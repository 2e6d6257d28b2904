// YUV with a plane for each channel.
#pragma once

#include "pixweld/device/packings/packing.hpp"

namespace pixweld::device {

/// Each sample is in the low bits of its 8-bit or 16-bit container.
template <int Bits, int Across, int Down>
struct ThreePlanes : YuvPacking<Bits, Across, Down> {
    static constexpr const char* help = "planes of Y, U and V";
    static constexpr int planes = 3, group = Across;

    static PIXWELD_CONSTEXPR int group_size(int plane) {
        return container_size(Bits) * (plane == 0 ? Across : 1);
    }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) {
        return {channel == luma ? 0 : 1 + channel, 8 * container_size(Bits) * n};
    }
};

struct Yuv420p : ThreePlanes<8, 2, 2> {
    static constexpr const char* name = "yuv420p";
};
struct Yuv422p : ThreePlanes<8, 2, 1> {
    static constexpr const char* name = "yuv422p";
};
struct Yuv444p : ThreePlanes<8, 1, 1> {
    static constexpr const char* name = "yuv444p";
};
struct Yuv420p9 : ThreePlanes<9, 2, 2> {
    static constexpr const char* name = "yuv420p9";
};
struct Yuv422p9 : ThreePlanes<9, 2, 1> {
    static constexpr const char* name = "yuv422p9";
};
struct Yuv444p9 : ThreePlanes<9, 1, 1> {
    static constexpr const char* name = "yuv444p9";
};
struct Yuv420p10 : ThreePlanes<10, 2, 2> {
    static constexpr const char* name = "yuv420p10";
};
struct Yuv422p10 : ThreePlanes<10, 2, 1> {
    static constexpr const char* name = "yuv422p10";
};
struct Yuv444p10 : ThreePlanes<10, 1, 1> {
    static constexpr const char* name = "yuv444p10";
};
struct Yuv420p12 : ThreePlanes<12, 2, 2> {
    static constexpr const char* name = "yuv420p12";
};
struct Yuv422p12 : ThreePlanes<12, 2, 1> {
    static constexpr const char* name = "yuv422p12";
};
struct Yuv444p12 : ThreePlanes<12, 1, 1> {
    static constexpr const char* name = "yuv444p12";
};
struct Yuv420p14 : ThreePlanes<14, 2, 2> {
    static constexpr const char* name = "yuv420p14";
};
struct Yuv422p14 : ThreePlanes<14, 2, 1> {
    static constexpr const char* name = "yuv422p14";
};
struct Yuv444p14 : ThreePlanes<14, 1, 1> {
    static constexpr const char* name = "yuv444p14";
};
struct Yuv420p16 : ThreePlanes<16, 2, 2> {
    static constexpr const char* name = "yuv420p16";
};
struct Yuv422p16 : ThreePlanes<16, 2, 1> {
    static constexpr const char* name = "yuv422p16";
};
struct Yuv444p16 : ThreePlanes<16, 1, 1> {
    static constexpr const char* name = "yuv444p16";
};

}  // namespace pixweld::device
