// Reads and writes the rows of any packing, from nothing but its table of fields.
#pragma once

#include <array>
#include <vector>

#include "core/views.hpp"
#include "cpu/simd/node_routines.hpp"
#include "cpu/simd/routines.hpp"

namespace pixweld::cpu {

/// A channel's samples lie side by side here, shared chroma only once, with room for a granule beyond them.
/// Columns are the image's, and begin with a group.
class Packer {
public:
    Packer(const Packing& packing, const Routines& routines);

    const Packing& packing() const { return packing_; }
    std::size_t sample_size() const { return sample_size_; }

    /// How many neighbouring pixels share a sample of the channel.
    int sharers(int channel) const { return channel == device::luma ? 1 : packing_.across; }

    /// The samples of row `y`, in `room` unless they can be used where they lie.
    const std::byte* unpack(const ConstView& view, int channel, std::int64_t y, Interval columns,
                            std::byte* room) const;

    /// Writes one plane's part of row `y`. The columns end with a group or with the row.
    void pack(const View& view, int plane, std::int64_t y, Interval columns,
              const std::array<const std::byte*, 3>& samples) const;

    /// Of the first plane and one other, for whoever is at row `y` and column `x`. Two planes of chroma take
    /// turns. The row may lie outside the view.
    std::array<RowAhead, 2> rows_ahead(const ConstView& view, std::int64_t y, std::int64_t x) const;

    // Between shared chroma and chroma for each of `count` pixels.
    void repeat(const std::byte* shared, std::byte* samples, std::size_t count) const;
    void pick(const std::byte* samples, std::byte* shared, std::size_t count) const;

private:
    /// The bytes of a group that hold a sample.
    struct Place {
        int lowest;     ///< The least significant one.
        int direction;  ///< To the next.
        int count;
        int shift;  ///< Of the sample within them.
    };

    struct Channel {
        int plane;
        std::vector<Place> places;
        bool is_plain;    ///< Whether the plane is just these samples.
        Shuffle shuffle;  ///< Without steps where 16 bytes will not do.
    };

    void plan_shuffles(int plane);

    const Packing& packing_;
    const Routines& routines_;
    std::size_t sample_size_;
    std::array<Channel, 3> channels_;
};

}  // namespace pixweld::cpu
