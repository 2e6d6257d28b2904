// A rectangle of an image in shared memory, as planes of floats, and loops that share work among a block's
// threads. Nothing here puts a barrier before its accesses: that is up to the caller.
#pragma once

#include "pixweld/device/filters/stage.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

/// Four floats that are loaded or stored by one instruction.
struct alignas(16) Quad {
    float values[4];

    static PIXWELD_DEVICE Quad load(const float* source) { return *reinterpret_cast<const Quad*>(source); }
    PIXWELD_DEVICE void store(float* target) const { *reinterpret_cast<Quad*>(target) = *this; }
};

/// Calls visit(item) for this thread's share of `count` items.
template <int Threads, class Visit>
PIXWELD_DEVICE void for_each_item(Word count, const Visit& visit) {
    PIXWELD_NO_UNROLL
    for (Word item = threadIdx.x; item < count; item += Threads) visit(item);
}

/// Calls visit(column, row) for this thread's share of a grid of items.
template <int Threads, class Visit>
PIXWELD_DEVICE void for_each_cell(Word columns, Word rows, const Visit& visit) {
    // This is exact for the few items that a tile has, and far cheaper than an integer division.
    const float reciprocal = 1 / float(columns);
    for_each_item<Threads>(columns * rows, [&](Word item) {
        const Word row = Word((float(item) + 0.5F) * reciprocal);
        visit(item - row * columns, row);
    });
}

/// Holds `ChannelGroups` groups (see Tile) of `Channels` planes each. It does not own the memory.
template <int ChannelGroups, int Channels, int Width>
struct Planes {
    static constexpr int channel_groups = ChannelGroups, channels = Channels, width = Width;
    static constexpr int quads = (Width + 3) / 4;  ///< The Quads in one row of a plane.
    /// The floats from one row to the next. A row holds all planes, one after another.
    static constexpr int stride = tile_row_floats(ChannelGroups * Channels, Width);

    float* data;
    int x;  ///< The position of the first cell in the image. It may be outside the image.
    int y;
    int columns;  ///< Fewer than `Width` if a filter's radius is below its limit.
    int rows;

    PIXWELD_DEVICE float* cell(int channel_group, int channel, int column, int row) const {
        return data + row * stride + (channel_group * Channels + channel) * 4 * quads + column;
    }

    /// A cell of a filtered plane. `plane` counts only the first `Count` channels of each channel group.
    template <int Count>
    PIXWELD_DEVICE float* filtered(Word plane, int column, int row) const {
        return Count == Channels ? cell(0, plane, column, row)
                                 : cell(plane / Count, plane % Count, column, row);
    }

    /// Four consecutive pixels of all planes.
    struct FourPixels {
        Quad planes[ChannelGroups * Channels];

        PIXWELD_DEVICE float& operator()(int pixel, int plane) { return planes[plane].values[pixel]; }
    };

    PIXWELD_DEVICE FourPixels load(int column, int row) const {
        FourPixels group;
        PIXWELD_UNROLL
        for (int plane = 0; plane < ChannelGroups * Channels; ++plane)
            group.planes[plane] = Quad::load(cell(0, plane, column, row));
        return group;
    }

    /// Applies a pointwise chain to four pixels, whose samples are `at(pixel, plane)`, and stores the
    /// results.
    template <class Operations, int Inputs, class At>
    PIXWELD_DEVICE void store(int column, int row, At&& at, const float* constants,
                              const float* shared) const {
        const FourPixels group = transformed<Operations, Inputs>(at, constants, shared);
        PIXWELD_UNROLL
        for (int plane = 0; plane < ChannelGroups * Channels; ++plane)
            group.planes[plane].store(cell(0, plane, column, row));
    }

    /// The results of `store`, without storing them. Each channel group of the input has `Inputs` channels.
    template <class Operations, int Inputs, class At>
    static PIXWELD_DEVICE FourPixels transformed(At&& at, const float* constants, const float* shared) {
        FourPixels group;
        PIXWELD_UNROLL
        for (int n = 0; n < 4 * ChannelGroups; ++n) {
            Pixel<Inputs> before;
            PIXWELD_UNROLL
            for (int channel = 0; channel < Inputs; ++channel)
                before[channel] = at(n % 4, n / 4 * Inputs + channel);
            const Pixel<Channels> after = Operations::apply(before, constants, shared);
            PIXWELD_UNROLL
            for (int channel = 0; channel < Channels; ++channel)
                group(n % 4, n / 4 * Channels + channel) = after[channel];
        }
        return group;
    }

    /// Fills the cells that lie outside the image, along the given axes, with the border of `ThisStage`. All
    /// threads of the block must call it. A cell that is needed is always copied from within the tile,
    /// because any window that covers both it and a pixel of the image also covers the cell that it copies.
    template <class ThisStage, int Threads, bool Across, bool Down>
    PIXWELD_DEVICE void put_border(const StencilJob& job, const float* constants) const {
        if (!(Across && (x < 0 || x + columns > job.width)) && !(Down && (y < 0 || y + rows > job.height)))
            return;
        for_each_item<Threads>(rows * Width, [&](Word item) {
            const int column = item % Width;
            const int row = item / Width;
            const int source_column = Across ? extend(ThisStage::border, x + column, job.width) - x : column;
            const int source_row = Down ? extend(ThisStage::border, y + row, job.height) - y : row;
            if (source_column == column && source_row == row) return;
            if (ThisStage::border != Border::constant &&
                (Word(source_column) >= Width || Word(source_row) >= Word(rows)))
                return;
            PIXWELD_UNROLL
            for (int plane = 0; plane < ChannelGroups * ThisStage::count; ++plane) {
                *filtered<ThisStage::count>(plane, column, row) =
                    ThisStage::border == Border::constant
                        ? ThisStage::fill(constants, plane % ThisStage::count)
                        : *filtered<ThisStage::count>(plane, source_column, source_row);
            }
        });
        __syncthreads();
    }
};

}  // namespace pixweld::device
