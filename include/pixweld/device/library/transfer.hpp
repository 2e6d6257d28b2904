// Implements ingest and exgest: moves whole tiles between an image and shared memory or registers. All
// threads of the block call these together, and the caller supplies the barrier that follows.
#pragma once

#include "pixweld/device/library/pixel_runs.hpp"
#include "pixweld/device/library/tiles.hpp"

namespace pixweld::kernels::detail {

/// The shortest run that consists of whole groups of the format, and of whole quads of a tile.
template <class Format>
inline constexpr int shortest_run = std::lcm(4, Format::group);

template <int Pixels, int Channels>
PIXWELD_DEVICE Pixel<Channels> pixel_of(const FloatRow<Pixels, Channels>& row, int n) {
    Pixel<Channels> pixel;
    PIXWELD_UNROLL
    for (int channel = 0; channel < Channels; ++channel) pixel[channel] = row.values[channel][n];
    return pixel;
}

template <class Image, class Tile>
PIXWELD_DEVICE void read_to_registers(const Image& source, Tile& tile) {
    using Plan = typename Tile::Plan;
    constexpr int run = Plan::run, rows = Plan::unit_rows;
    const auto row_of = [&](int y) { return device::smaller(y, source.size.height - 1); };
    // Issue all loads before anything waits for one.
    Fetched<typename Image::Format, run> fetched[Plan::units * rows] = {};
    for_each_unit<Plan>(tile.region, [&](int unit, int x, int y) {
        PIXWELD_UNROLL
        for (int row = 0; row < rows; ++row) fetched[unit * rows + row].load(source, x, row_of(y + row));
    });
    for_each_unit<Plan>(tile.region, [&](int unit, int x, int y) {
        PIXWELD_UNROLL
        for (int row = 0; row < rows; ++row) {
            const auto pixels = fetched[unit * rows + row].pixels(source, x, row_of(y + row));
            PIXWELD_UNROLL
            for (int n = 0; n < run; ++n) tile.pixels[(unit * rows + row) * run + n] = pixel_of(pixels, n);
        }
    });
}

template <class Tile, class Format>
PIXWELD_DEVICE void write_from_registers(const Tile& tile, const Target<Format>& target) {
    using Plan = typename Tile::Plan;
    constexpr int run = Plan::run, rows = Plan::unit_rows;
    for_each_unit<Plan>(tile.region, [&](int unit, int x, int y) {
        PIXWELD_UNROLL
        for (int first = 0; first < rows; first += Format::Storage::down) {
            if (y + first >= target.size.height) break;
            write_runs<typename Tile::SampleTraits, run>(target, x, y + first, [&](int dy) {
                const Pixel<Tile::channels>* pixels = tile.pixels + (unit * rows + first) * run;
                FloatRow<run, Tile::channels> row;
                PIXWELD_UNROLL
                for (int n = 0; n < run * Tile::channels; ++n) {
                    row.values[n / run][n % run] = y + first + dy < target.size.height
                                                       ? pixels[dy * run + n % run][n / run]
                                                       : pixels[n % run][n / run];
                }
                return row;
            });
        }
    });
}

/// Fills the cells to the left and right of the image, one by one, from the image's opposite side.
template <class Image, class Tile>
PIXWELD_DEVICE void read_wrapped_columns(const Image& source, const Tile& tile) {
    constexpr int group = Image::Format::group;
    const Region& region = tile.region;
    if (region.x >= 0 && region.x + region.columns <= region.image.width) return;
    __syncthreads();
    for_each_pixel<Tile::Plan::threads>(region, [&](int x, int y) {
        if (x >= 0 && x < region.image.width) return;
        const int column = device::extend(Border::wrap, x, region.image.width);
        const int row = device::extend(Border::wrap, y, region.image.height);
        Fetched<typename Image::Format, group> fetched = {};
        fetched.load(source, column - column % group, row);
        const auto pixels = fetched.pixels(source, column - column % group, row);
        PIXWELD_UNROLL
        for (int n = 0; n < group; ++n) {
            if (n == column % group) put_pixel(tile.planes(), x, y, pixel_of(pixels, n));
        }
    });
}

/// Fills the part of the tile that lies in the image, or all of it for a wrapped border.
template <class Image, class Tile>
PIXWELD_DEVICE void read_to_shared(const Image& source, const Tile& tile) {
    using Format = typename Image::Format;
    constexpr int run = shortest_run<Format>, threads = Tile::Plan::threads;
    constexpr Word across = (Tile::columns + Format::group - 1 + run - 1) / run;
    // In each round every thread reads one run. The rounds go in equal batches, whose loads are in flight
    // together. A batch has at most 4 runs, and at most 24 registers unless one run needs more.
    constexpr int rounds = (across * Tile::rows + threads - 1) / threads;
    constexpr int max_batch = device::larger(device::smaller(24 * 4 / sizeof(Fetched<Format, run>), 4), 1);
    constexpr int batches = (rounds + max_batch - 1) / max_batch, batch = (rounds + batches - 1) / batches;
    const Region& region = tile.region;
    const auto planes = tile.planes();
    const int first_x = device::divide_down(region.x, Format::group) * Format::group;

    // Calls visit(n, x, y, row) for each run of a batch that covers pixels which the tile needs.
    const auto for_each_run = [&](int first_round, const auto& visit) {
        PIXWELD_UNROLL
        for (int n = 0; n < batch; ++n) {
            const Word item = (first_round + n) * threads + threadIdx.x;
            const int x = first_x + int(item % across) * run;
            const int row = int(item / across);
            const int y = Tile::layout.wraps
                              ? device::extend(Border::wrap, region.y + row, region.image.height)
                              : region.y + row;
            if (row < region.rows && Word(y) < Word(region.image.height) && x + run > 0 &&
                x < device::smaller(region.x + region.columns, region.image.width)) {
                visit(n, x, y, row);
            }
        }
    };
    PIXWELD_NO_UNROLL
    for (int round = 0; round * threads < int(across) * region.rows; round += batch) {
        Fetched<Format, run> fetched[batch] = {};
        for_each_run(round, [&](int n, int x, int y, int /*row*/) { fetched[n].load(source, x, y); });
        for_each_run(round, [&](int n, int x, int y, int row) {
            const auto pixels = fetched[n].pixels(source, x, y);
            PIXWELD_UNROLL
            for (int channel = 0; channel < Format::channels; ++channel) {
                const float* samples = pixels.values[channel];
                float* cells = planes.cell(0, channel, x - region.x, row);
                if constexpr (Format::group == 1) {
                    device::Quad{{samples[0], samples[1], samples[2], samples[3]}}.store(cells);
                } else {
                    PIXWELD_UNROLL
                    for (int pixel = 0; pixel < run; ++pixel) {
                        if (Word(x - region.x + pixel) < Word(region.columns)) cells[pixel] = samples[pixel];
                    }
                }
            }
        });
    }
    if constexpr (Tile::layout.wraps) read_wrapped_columns(source, tile);
}

template <class Tile, class Format>
PIXWELD_DEVICE void write_from_shared(const Tile& tile, const Target<Format>& target) {
    using Plan = typename Tile::Plan;
    constexpr int shortest = shortest_run<Format>;
    constexpr int side = chroma_halo<Format, /*Down=*/false>, down = Format::Storage::down;
    // Double a run whose stores would be so narrow that they took more instructions than all the rest.
    // Formats with subsampled chroma have no registers to spare for that.
    constexpr bool doubles = Format::Storage::across == 1 && Format::Storage::run_size(0, shortest) <= 4 &&
                             Plan::tile_width % (2 * shortest) == 0;
    constexpr int run = doubles ? 2 * shortest : shortest;
    constexpr int halo_x = Tile::layout.halo_x, halo_y = Tile::layout.halo_y;
    constexpr Word across = Plan::tile_width / run;
    const auto planes = tile.planes();
    device::for_each_item<Plan::threads>(across * (Plan::tile_height / down), [&](Word item) {
        const int column = halo_x + int(item % across) * run;
        const int y = planes.y + halo_y + int(item / across) * down;
        if (planes.x + column >= target.size.width || y >= target.size.height) return;
        write_runs<typename Tile::SampleTraits, run>(target, planes.x + column, y, [&](int dy) {
            const int line =
                (dy == 0 ? y : device::extend(Border::replicate, y + dy, target.size.height)) - planes.y;
            FloatRow<run + 2 * side, Tile::channels> row;
            PIXWELD_UNROLL
            for (int channel = 0; channel < Tile::channels; ++channel) {
                const float* cells = planes.cell(0, channel, column - side, line);
                device::Quad quad;
                PIXWELD_UNROLL
                for (int n = 0; n < row.pixels; ++n) {
                    constexpr int skew = (halo_x - side) % 4;
                    if (n == 0 || (n + skew) % 4 == 0) quad = device::Quad::load(cells + n - (n + skew) % 4);
                    row.values[channel][n] = quad.values[(n + skew) % 4];
                }
            }
            return row;
        });
    });
}

}  // namespace pixweld::kernels::detail
