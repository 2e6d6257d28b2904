// The primitives that resize an image or move its pixels, from one tile in shared memory to another. Each has
// `before`, which gives the region of its input that a region of its result needs, and `run`, which all
// threads of the block call.
#pragma once

#include "pixweld/device/engines/common/planes.hpp"
#include "pixweld/device/library/basics.hpp"
#include "pixweld/device/library/geometry.hpp"
#include "pixweld/device/values/resampling.hpp"

namespace pixweld::kernels::detail {

/// The rectangle of an image that a tile holds. It may extend beyond the image.
struct Region {
    int x, y, columns, rows;
    Extent image = {};  ///< The size of the whole image. A width of 0 means that the tile holds nothing.

    /// This region with a margin on each side. A negative margin shrinks it.
    PIXWELD_DEVICE Region grown(int across, int down) const {
        return {x - across, y - down, columns + 2 * across, rows + 2 * down, image};
    }

    /// This region, clipped to the image.
    PIXWELD_DEVICE Region inside() const {
        const int left = device::larger(x, 0), top = device::larger(y, 0);
        return {left, top, device::smaller(x + columns, image.width) - left,
                device::smaller(y + rows, image.height) - top, image};
    }

    /// Whether `other` lies within this region, in an image of the same size.
    PIXWELD_DEVICE bool holds(const Region& other) const {
        return image == other.image && x <= other.x && y <= other.y &&
               x + columns >= other.x + other.columns && y + rows >= other.y + other.rows;
    }
};

/// Calls visit(x, y) for this thread's share of a region's pixels.
template <int Threads, class Visit>
PIXWELD_DEVICE void for_each_pixel(const Region& region, const Visit& visit) {
    device::for_each_cell<Threads>(region.columns, region.rows,
                                   [&](int column, int row) { visit(region.x + column, region.y + row); });
}

template <class Planes>
PIXWELD_DEVICE Pixel<Planes::channels> pixel_at(const Planes& planes, int x, int y) {
    Pixel<Planes::channels> pixel;
    PIXWELD_UNROLL
    for (int channel = 0; channel < Planes::channels; ++channel)
        pixel[channel] = *planes.cell(0, channel, x - planes.x, y - planes.y);
    return pixel;
}

template <class Planes>
PIXWELD_DEVICE void put_pixel(const Planes& planes, int x, int y, const Pixel<Planes::channels>& pixel) {
    PIXWELD_UNROLL
    for (int channel = 0; channel < Planes::channels; ++channel)
        *planes.cell(0, channel, x - planes.x, y - planes.y) = pixel[channel];
}

/// A crop, flip or rotation. The result at (a, b), or at (b, a) if it transposes, is the source at (x + a *
/// step_x, y + b * step_y).
struct ShiftValues {
    Extent source;
    int x, y, step_x, step_y;
};

/// The primitive for crops, flips and rotations. Its constants are a ShiftValues.
template <bool Transposes, int Channels>
struct Shift {
    static constexpr PrimitiveInfo info = {.kind = Kind::shift,
                                           .channels = Channels,
                                           .constants = floats_for<ShiftValues>,
                                           .transposes = Transposes};

    static PIXWELD_DEVICE Region before(const Region& result, const float* constants) {
        const auto shift = from_constants<ShiftValues>(constants);
        const Region in = result.inside();
        const Region own = Transposes ? Region{in.y, in.x, in.rows, in.columns} : in;
        return {shift.x + (shift.step_x > 0 ? own.x : 1 - own.x - own.columns),
                shift.y + (shift.step_y > 0 ? own.y : 1 - own.y - own.rows), own.columns, own.rows,
                shift.source};
    }

    template <int Threads, class Input, class Output>
    static PIXWELD_DEVICE void run(const Input& input, const Output& output, const Region& result,
                                   const float* constants) {
        const auto shift = from_constants<ShiftValues>(constants);
        for_each_pixel<Threads>(result.inside(), [&](int x, int y) {
            put_pixel(output, x, y,
                      pixel_at(input, shift.x + (Transposes ? y : x) * shift.step_x,
                               shift.y + (Transposes ? x : y) * shift.step_y));
        });
    }
};

/// The taps of one result along an axis (`first`, `count`), and the filter's window around them (`begin`,
/// `end`).
struct alignas(16) TapSpan {
    int first, count, begin, end;
};

/// The constants of a Resample. The tables are in global memory.
struct ResampleValues {
    const TapSpan* spans;  ///< One for each result.
    const float* weights;  ///< The first weight of every result, then the second of every result, and so on.
    int from, to;          ///< The axis's length before and after the resize.
};

/// A resize along one axis, which shrinks it by a factor of at most `Shrink`.
template <bool Down, ResizeFilter Filter, int Shrink, int Channels>
struct Resample {
    static constexpr int halo =
        Filter == ResizeFilter::area ? 1 : ((values::span_of(Filter) - 1) * Shrink + 1) / 2;
    static constexpr PrimitiveInfo info = {.kind = Kind::resample,
                                           .channels = Channels,
                                           .constants = floats_for<ResampleValues>,
                                           .halo_x = Down ? 0 : halo,
                                           .halo_y = Down ? halo : 0,
                                           .shrink_x = Down ? 1 : Shrink,
                                           .shrink_y = Down ? Shrink : 1};

    static PIXWELD_DEVICE Region before(const Region& result, const float* constants) {
        const auto axis = from_constants<ResampleValues>(constants);
        // The other axis keeps its cells beyond the image, so that columns stay aligned in groups of four.
        const Region in = result.inside();
        const int begin = axis.spans[Down ? in.y : in.x].begin;
        const int count = axis.spans[(Down ? in.y + in.rows : in.x + in.columns) - 1].end - begin;
        if (Down) return {result.x, begin, result.columns, count, {result.image.width, axis.from}};
        return {begin, result.y, count, result.rows, {axis.from, result.image.height}};
    }

    /// Each thread computes four results that share their taps.
    template <int Threads, class Input, class Output>
    static PIXWELD_DEVICE void run(const Input& input, const Output& output, const Region& result,
                                   const float* constants) {
        const auto axis = from_constants<ResampleValues>(constants);
        const Region in = result.inside();
        if constexpr (Down) {
            device::for_each_cell<Threads>((result.columns + 3) / 4, in.rows, [&](int quad, int row) {
                const auto sums = sum<typename Output::FourPixels>(
                    axis, in.y + row, [&](int y) { return input.load(4 * quad, y - input.y); });
                PIXWELD_UNROLL
                for (int channel = 0; channel < Channels; ++channel)
                    sums.planes[channel].store(output.cell(0, channel, 4 * quad, in.y + row - output.y));
            });
        } else {
            device::for_each_cell<Threads>(in.columns, (in.rows + 3) / 4, [&](int column, int quad) {
                // Beyond the last row, that row is computed again.
                const auto row = [&](int n) {
                    return in.y - output.y + device::smaller(4 * quad + n, in.rows - 1);
                };
                auto sums = sum<typename Output::FourPixels>(axis, in.x + column, [&](int x) {
                    typename Output::FourPixels group;
                    PIXWELD_UNROLL
                    for (int n = 0; n < 4 * Channels; ++n)
                        group(n % 4, n / 4) = *input.cell(0, n / 4, x - input.x, row(n % 4));
                    return group;
                });
                PIXWELD_UNROLL
                for (int n = 0; n < 4 * Channels; ++n) {
                    *output.cell(0, n / 4, in.x + column - output.x, row(n % 4)) =
                        copies ? sums(n % 4, n / 4) : device::add(sums(n % 4, n / 4), 0.0F);
                }
            });
        }
    }

private:
    static constexpr bool copies = Filter == ResizeFilter::nearest;

    /// The weighted sum for the result at `position`. `load(n)` returns four pixels at source position n.
    template <class FourPixels, class Load>
    static PIXWELD_DEVICE FourPixels sum(const ResampleValues& axis, int position, const Load& load) {
        const TapSpan span = axis.spans[position];
        FourPixels sums = {};
        const float* weights = axis.weights + position;
        PIXWELD_UNROLL_BY(2)
        for (int tap = 0; tap < (copies ? 1 : span.count); ++tap, weights += axis.to) {
            auto samples = load(span.first + tap);
            const float weight = copies ? 1 : *weights;
            if (weight == 0) continue;
            PIXWELD_UNROLL
            for (int n = 0; n < 4 * Channels; ++n) {
                const float sample = samples(n % 4, n / 4);
                sums(n % 4, n / 4) =
                    copies ? sample : device::multiply_add(weight, sample, sums(n % 4, n / 4));
            }
        }
        return sums;
    }
};

}  // namespace pixweld::kernels::detail
