// Reads a tile from an interleaved image in global memory into planes in shared memory, and writes it back.
// All threads of the block must make each call, and the caller supplies the barriers.
//
// Small pixels move in runs of four, with all their channel groups. Larger pixels move one channel group at a
// time, with consecutive threads on consecutive groups, because runs of them would lie too far apart to fill
// whole sectors of memory. Either way a thread stays in one column, which saves most of the address
// arithmetic.
#pragma once

#include "pixweld/device/engines/common/planes.hpp"
#include "pixweld/device/formats/interleaved.hpp"

namespace pixweld::device {

/// Distributes up to `Columns` columns over the block. For each of this thread's columns it calls
/// visit(column, first row, step between its rows).
template <int Threads, int Columns, class Visit>
PIXWELD_DEVICE void for_each_column(int used, const Visit& visit) {
    constexpr int across = Columns < Threads ? Columns : Threads;
    constexpr int down = Threads / across;
    if (threadIdx.x >= across * down) return;
    PIXWELD_NO_UNROLL
    for (int column = threadIdx.x % across; column < used; column += across) {
        visit(column, int(threadIdx.x / across), down);
        if (across == Columns) break;
    }
}

/// Calls use(row, load(image row)) for each of this thread's rows. There is no branch between the loads of a
/// batch, so they are all in flight at once.
template <int Batch, Border Edge, class Input, class Load, class Use>
PIXWELD_DEVICE void for_each_row(const Input& planes, int height, int first_row, int step, const Load& load,
                                 const Use& use) {
    PIXWELD_NO_UNROLL
    for (int first = first_row; first < planes.rows; first += Batch * step) {
        Word rows[Batch];
        decltype(load(0)) loaded[Batch];
        PIXWELD_UNROLL
        for (int n = 0; n < Batch; ++n) {
            rows[n] =
                extend(Edge, planes.y + (first + n * step < planes.rows ? first + n * step : first), height);
        }
        PIXWELD_UNROLL
        for (int n = 0; n < Batch; ++n) loaded[n] = load(rows[n]);
        PIXWELD_UNROLL
        for (int n = 0; n < Batch; ++n) {
            if (n == 0 || first + n * step < planes.rows) use(first + n * step, loaded[n]);
        }
    }
}

/// `for_each_row` for the `Size` bytes at `top` in the image's first row, and those below them. The rows must
/// have the margins that `load_shifted` needs.
template <int Size, int Batch, Border Edge, class Input, class Use>
PIXWELD_DEVICE void read_rows(const Input& planes, const StencilJob& job, const Byte* top, int first_row,
                              int step, const Use& use) {
    const Offset pitch = job.source.pitch;
    if (pitch % 4 != 0 || planes.y < 0 || planes.y + planes.rows > job.height) {
        const auto load = [&](Word y) {
            UnalignedLoad<Size> loaded;
            loaded.load(top + y * pitch);
            return loaded;
        };
        return for_each_row<3, Edge>(
            planes, job.height, first_row, step, load,
            [&](int row, const UnalignedLoad<Size>& loaded) { use(row, loaded.shifted()); });
    }
    // Here all rows are evenly spaced and have the same misalignment, which halves the instructions.
    const Word skew = Word(address_of(top) % 4);
    const Byte* next = top - skew + (planes.y + first_row) * pitch;
    PIXWELD_NO_UNROLL
    for (int first = first_row; first < planes.rows; first += Batch * step) {
        UnalignedLoad<Size> loaded[Batch] = {};
        PIXWELD_UNROLL
        for (int n = 0; n < Batch; ++n, next += step * pitch) {
            if (first + n * step < planes.rows) loaded[n].load(next, skew);
        }
        PIXWELD_UNROLL
        for (int n = 0; n < Batch; ++n) {
            loaded[n].shift = 8 * skew;
            if (first + n * step < planes.rows) use(first + n * step, loaded[n].shifted());
        }
    }
}

/// Each pixel of the image consists of `Widening` pixels of `Format`, and a tile holds `ChannelGroups` of
/// those.
template <class Format, int Widening, int ChannelGroups, int Threads>
class TileTransfer {
    using Sample = typename Format::Sample;
    /// One channel group of one pixel, and four whole pixels of the tile.
    using Single = typename Format::template Run<1>;
    using Four = typename Interleaved<Sample, ChannelGroups * Format::channels>::template Run<4>;
    static constexpr bool in_runs =
        moves_in_runs(ChannelGroups == Widening, ChannelGroups* Format::pixel_size);

public:
    /// Fills `planes` from the source, extended by the given borders, and applies a pointwise chain on the
    /// way.
    template <class Operations, Border Across, Border Down, class Input>
    static PIXWELD_DEVICE void read(const StencilJob& job, int first_group, const Input& planes,
                                    const float* constants, const float* shared) {
        if constexpr (in_runs) {
            for_each_column<Threads, Input::quads>(
                (planes.columns + 3) / 4, [&](int quad, int first_row, int step) {
                    const int x = planes.x + 4 * quad;
                    const auto store = [&](int row, const Four& run) {
                        planes.template store<Operations, Format::channels>(
                            4 * quad, row,
                            [&](int pixel, int plane) { return Sample::decode(run.get(pixel, plane)); },
                            constants, shared);
                    };
                    if (x >= Four::margin && x + 4 + Four::margin <= job.width) {
                        read_rows<sizeof(Four), 4, Down>(
                            planes, job, Four::locate(job.source, x, 0), first_row, step,
                            [&](int row, const typename Four::Storage& bytes) { store(row, {bytes}); });
                    } else if (Sample::size < 4 ||
                               Interleaved<Sample, 1>::template Run<1>::has_aligned_rows(job.source)) {
                        for_each_row<4, Down>(
                            planes, job.height, first_row, step,
                            [&](Word y) { return gather<Across, /*Aligned=*/true>(job, x, y); }, store);
                    } else {
                        for_each_row<1, Down>(
                            planes, job.height, first_row, step,
                            [&](Word y) { return gather<Across, /*Aligned=*/false>(job, x, y); }, store);
                    }
                });
        } else {
            for_each_column<Threads, Input::width * ChannelGroups>(
                planes.columns * ChannelGroups, [&](int item, int first_row, int step) {
                    const int column = Word(item) / ChannelGroups;
                    const int channel_group = Word(item) % ChannelGroups;
                    const Offset x = Offset{extend(Across, planes.x + column, job.width)} * Widening +
                                     first_group + channel_group;
                    const auto store = [&](int row, const Single& single) {
                        const Pixel<Input::channels> pixel =
                            Operations::apply(single.pixel(0), constants, shared);
                        PIXWELD_UNROLL
                        for (int channel = 0; channel < Input::channels; ++channel)
                            *planes.cell(channel_group, channel, column, row) = pixel[channel];
                    };
                    const auto loader = [&](bool aligned) {
                        return [&job, x, aligned](Word y) {
                            Single single;
                            const Byte* address = Single::locate(job.source, x, y);
                            aligned ? single.bytes.load_aligned(address)
                                    : single.bytes.load_part(address, 0, Format::pixel_size);
                            return single;
                        };
                    };
                    if (Single::has_aligned_rows(job.source)) {
                        for_each_row<Format::pixel_size <= 4 ? 8 : 4, Down>(
                            planes, job.height, first_row, step, loader(/*aligned=*/true), store);
                    } else {
                        for_each_row<1, Down>(planes, job.height, first_row, step, loader(/*aligned=*/false),
                                              store);
                    }
                });
        }
    }

    /// Applies a pointwise chain to the first `rows` rows of `planes`, and stores them in the target.
    template <class Operations, class Output>
    static PIXWELD_DEVICE void write(const StencilJob& job, int first_group, const Output& planes, int rows,
                                     const float* constants) {
        const int columns = job.width - planes.x < Output::width ? job.width - planes.x : Output::width;
        const int top = planes.y - job.first_row;
        if constexpr (in_runs) {
            using Finished = Planes<ChannelGroups, Format::channels, Output::width>;
            for_each_column<Threads, Output::quads>(
                (columns + 3) / 4, [&](int quad, int first_row, int step) {
                    PIXWELD_NO_UNROLL
                    for (int row = first_row; row < rows; row += step) {
                        Four run;
                        run.encode(Finished::template transformed<Operations, Output::channels>(
                            planes.load(4 * quad, row), constants, nullptr));
                        run.store(job.target, planes.x + 4 * quad, top + row, job.width);
                    }
                });
        } else {
            for_each_column<Threads, Output::width * ChannelGroups>(
                columns * ChannelGroups, [&](int item, int first_row, int step) {
                    const int column = Word(item) / ChannelGroups;
                    const int channel_group = Word(item) % ChannelGroups;
                    const int x = (planes.x + column) * Widening + first_group + channel_group;
                    PIXWELD_NO_UNROLL
                    for (int row = first_row; row < rows; row += step) {
                        Pixel<Output::channels> filtered;
                        PIXWELD_UNROLL
                        for (int channel = 0; channel < Output::channels; ++channel)
                            filtered[channel] = *planes.cell(channel_group, channel, column, row);
                        const Pixel<Format::channels> pixel = Operations::apply(filtered, constants, nullptr);
                        Single single;
                        single.encode([&](int /*pixel*/, int channel) { return pixel[channel]; });
                        single.store(job.target, x, top + row, x + 1);
                    }
                });
        }
    }

    /// Prefetches `Width` by `rows` pixels of the source.
    template <int Width>
    static PIXWELD_DEVICE void prefetch_tile(const StencilJob& job, int x, Word y, int rows) {
        // The bytes between two prefetched addresses.
        constexpr int piece = 64;
        constexpr int pixel_size = Widening * Format::pixel_size;
        constexpr Word pieces = (Width * pixel_size + piece - 1) / piece;
        for_each_item<Threads>(rows * pieces, [&](Word item) {
            const int column = x + item % pieces * piece / pixel_size;
            const Word row = y + item / pieces;
            if (column < job.width && row < Word(job.height))
                prefetch(Single::locate(job.source, column * Widening, row));
        });
    }

private:
    /// Loads a run near the left or right edge sample by sample, applying the border.
    template <Border Across, bool Aligned>
    static PIXWELD_DEVICE Four gather(const StencilJob& job, int x, Word y) {
        Four run;
        PIXWELD_UNROLL
        for (int pixel = 0; pixel < 4; ++pixel) {
            const Byte* address = Four::locate(job.source, extend(Across, x + pixel, job.width), y);
            PIXWELD_UNROLL
            for (int plane = 0; plane < ChannelGroups * Format::channels; ++plane) {
                Bytes<Sample::size> bytes;
                Aligned ? bytes.load_aligned(address + plane * Sample::size)
                        : bytes.load_part(address + plane * Sample::size, 0, Sample::size);
                run.put(pixel, plane, Sample::get(bytes, 0));
            }
        }
        return run;
    }
};

}  // namespace pixweld::device
