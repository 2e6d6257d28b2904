// A packing describes where a three-channel memory format keeps the bits of each sample. The CPU and the GPU
// both derive their reading and writing from it.
//
// It is a type that derives from `YuvPacking` or `RgbPacking`, and adds these members:
//
//     static constexpr const char* name;           // The type's name in lower case.
//     static constexpr const char* help;
//     static constexpr int planes, group;          // A row consists of whole groups of `group` pixels.
//     static constexpr int group_size(int plane);  // The bytes of one group in that plane.
//     static constexpr Field field(int channel, int n);  // The channel's n-th sample in a group.
//
// Planes after the first hold only chroma. 8-bit fields must be whole bytes. Bits that no field covers are
// written as zero.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// Where one sample's bits lie.
struct Field {
    int plane;
    int bit;  ///< The sample's offset in bits from the start of its group.
};

/// The channel numbers of YUV. Chroma comes first, because filters work on the leading channels.
inline constexpr int blue_difference = 0, red_difference = 1, luma = 2;

/// Blocks of `Across` by `Down` pixels share one chroma sample.
template <int Bits, int Across, int Down>
struct YuvPacking {
    static constexpr bool yuv = true;
    static constexpr int bits = Bits, across = Across, down = Down;
    static constexpr int row_alignment = 1;  ///< A row is padded to a multiple of this many bytes.
    /// If true, bits are counted from the highest bit of the first byte.
    static constexpr bool big_endian = false;
};

template <int Bits>
struct RgbPacking : YuvPacking<Bits, 1, 1> {
    static constexpr bool yuv = false;
};

/// The bytes of one row of a plane. A plane that holds only luma ends with the last pixel, not with a whole
/// group.
PIXWELD_CONSTEXPR Offset packed_row_size(int planes, int group, int group_size, int alignment, int plane,
                                         Offset width) {
    if (planes > 1 && plane == 0) return width * (group_size / group);
    return ((width + group - 1) / group * group_size + alignment - 1) / alignment * alignment;
}

/// The bytes of a sample's container, which is the smallest integer that holds it.
PIXWELD_CONSTEXPR int container_size(int bits) { return bits > 8 ? 2 : 1; }

/// The bit offset of a sample that is in the high bits of the n-th container.
PIXWELD_CONSTEXPR int high_in_container(int bits, int n) { return 8 * container_size(bits) * (n + 1) - bits; }

}  // namespace pixweld::device
