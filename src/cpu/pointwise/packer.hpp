// Unpacks and packs the rows of any packed format, such as NV12 or v210, driven only by the packing's table
// of bit fields. A Packer is immutable, so threads may share it. The packing and the routines must outlive
// it.
#pragma once

#include <array>
#include <vector>

#include "core/views.hpp"
#include "cpu/simd/node_routines.hpp"
#include "cpu/simd/routines.hpp"

namespace pixweld::cpu {

/// Unpacked, a channel is an array of samples in which subsampled chroma appears only once. Each array must
/// have a granule of padding after its end. Columns are numbered as in the image, and a range of them must
/// begin at a boundary of the packing's pixel groups.
class Packer {
public:
    Packer(const Packing& packing, const Routines& routines);

    const Packing& packing() const { return packing_; }
    std::size_t sample_size() const { return sample_size_; }

    /// The number of horizontally adjacent pixels that share one sample of `channel`.
    int pixels_per_sample(int channel) const { return channel == device::luma ? 1 : packing_.across; }

    /// Returns one channel's samples of row `y`. They are unpacked into `buffer`, unless they can be used in
    /// place.
    const std::byte* unpack(const ConstView& view, int channel, std::int64_t y, Interval columns,
                            std::byte* buffer) const;

    /// Writes the part of row `y` that lies in `plane`. `columns` must end at a group boundary or at the
    /// row's end.
    void pack(const View& view, int plane, std::int64_t y, Interval columns,
              const std::array<const std::byte*, 3>& samples) const;

    /// Prefetch hints for code that is working at row `y` and column `x`: one for the first plane, and one
    /// for a chroma plane. Two chroma planes alternate from row to row. The hinted rows may lie outside the
    /// view.
    std::array<RowAhead, 2> rows_ahead(const ConstView& view, std::int64_t y, std::int64_t x) const;

    // Convert between subsampled chroma and one sample for each of `count` pixels. `repeat` duplicates the
    // samples, and `pick` keeps the first of each group.
    void repeat(const std::byte* shared, std::byte* samples, std::size_t count) const;
    void pick(const std::byte* samples, std::byte* shared, std::size_t count) const;

private:
    /// The bytes within a pixel group that hold one sample.
    struct ByteField {
        int lowest;     ///< The offset of the least significant byte.
        int direction;  ///< The step to the next more significant byte: 1 or -1.
        int count;
        int shift;  ///< The position of the sample's lowest bit within those bytes.
    };

    struct Channel {
        int plane;
        std::vector<ByteField> fields;  ///< One for each of the channel's samples in a pixel group.
        bool is_plain;                  ///< Whether the plane is a plain array of this channel's samples.
        Shuffle shuffle;                ///< Its steps are 0 if a 16-byte shuffle cannot handle the plane.
    };

    /// Fills in the Shuffle of each channel in `plane`, unless a sample there spans more bytes than its type.
    void plan_shuffles(int plane);

    const Packing& packing_;
    const Routines& routines_;
    std::size_t sample_size_;
    std::array<Channel, 3> channels_;
};

}  // namespace pixweld::cpu
