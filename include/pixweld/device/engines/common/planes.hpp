// A rectangle of an image in shared memory, as planes of floats.
#pragma once

#include "pixweld/device/filters/stage.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

/// Four floats that move in one instruction.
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

/// The same for a grid of items, with visit(column, row).
template <int Threads, class Visit>
PIXWELD_DEVICE void for_each_cell(Word columns, Word rows, const Visit& visit) {
    // Exact for the few items that a tile has, and far cheaper than a division of integers.
    const float reciprocal = 1 / float(columns);
    for_each_item<Threads>(columns * rows, [&](Word item) {
        const Word row = Word((float(item) + 0.5F) * reciprocal);
        visit(item - row * columns, row);
    });
}

/// `Bands` of a widened image, each with the `Channels` of a pixel.
template <int Bands, int Channels, int Width>
struct Planes {
    static constexpr int bands = Bands, channels = Channels, width = Width;
    static constexpr int quads = (Width + 3) / 4;
    static constexpr int stride = tile_row_floats(Bands * Channels, Width);

    float* data;
    int x;  ///< Where its first cell lies in the image, which may be outside.
    int y;
    int columns;  ///< Fewer than `Width` where a line is shorter than its limit.
    int rows;

    PIXWELD_DEVICE float* cell(int band, int channel, int column, int row) const {
        return data + row * stride + (band * Channels + channel) * 4 * quads + column;
    }

    /// In the `plane`-th of those that hold the first `Count` channels of each band.
    template <int Count>
    PIXWELD_DEVICE float* filtered(Word plane, int column, int row) const {
        return Count == Channels ? cell(0, plane, column, row)
                                 : cell(plane / Count, plane % Count, column, row);
    }

    /// Four pixels of all bands.
    struct Group {
        Quad planes[Bands * Channels];

        PIXWELD_DEVICE float& operator()(int pixel, int plane) { return planes[plane].values[pixel]; }
    };

    PIXWELD_DEVICE Group load(int column, int row) const {
        Group group;
        PIXWELD_UNROLL
        for (int plane = 0; plane < Bands * Channels; ++plane)
            group.planes[plane] = Quad::load(cell(0, plane, column, row));
        return group;
    }

    /// Stores the result of a pointwise chain on four pixels, whose samples `at(pixel, plane)` gives.
    template <class Operations, int Inputs, class At>
    PIXWELD_DEVICE void store(int column, int row, At&& at, const float* constants,
                              const float* shared) const {
        const Group group = transformed<Operations, Inputs>(at, constants, shared);
        PIXWELD_UNROLL
        for (int plane = 0; plane < Bands * Channels; ++plane)
            group.planes[plane].store(cell(0, plane, column, row));
    }

    template <class Operations, int Inputs, class At>
    static PIXWELD_DEVICE Group transformed(At&& at, const float* constants, const float* shared) {
        Group group;
        PIXWELD_UNROLL
        for (int n = 0; n < 4 * Bands; ++n) {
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

    /// Puts the border of stage `Own` into the cells that lie outside the image on the given axes. The cell
    /// that one of them copies lies within any window that holds both it and a pixel of the image.
    template <class Own, int Threads, bool Across, bool Down>
    PIXWELD_DEVICE void put_border(const StencilJob& job, const float* constants) const {
        if (!(Across && (x < 0 || x + columns > job.width)) && !(Down && (y < 0 || y + rows > job.height)))
            return;
        for_each_item<Threads>(rows * Width, [&](Word item) {
            const int column = item % Width;
            const int row = item / Width;
            const int source_column = Across ? extend(Own::border, x + column, job.width) - x : column;
            const int source_row = Down ? extend(Own::border, y + row, job.height) - y : row;
            if (source_column == column && source_row == row) return;
            if (Own::border != Border::constant &&
                (Word(source_column) >= Width || Word(source_row) >= Word(rows)))
                return;
            PIXWELD_UNROLL
            for (int plane = 0; plane < Bands * Own::count; ++plane) {
                *filtered<Own::count>(plane, column, row) =
                    Own::border == Border::constant ? Own::fill(constants, plane % Own::count)
                                                    : *filtered<Own::count>(plane, source_column, source_row);
            }
        });
        __syncthreads();
    }
};

}  // namespace pixweld::device
