// Chooses the tile size and block size of a Weld that names none. They never change a result. The constants
// are fitted to an H100.
#pragma once

#include <numeric>

#include "pixweld/device/library/basics.hpp"
#include "pixweld/device/library/geometry.hpp"
#include "pixweld/device/values/sliding_window.hpp"

namespace pixweld::kernels::detail {

/// What the formats and the steps require of a tile.
struct TileRequirements {
    int group;           ///< The tile's width must be a multiple of this, which is itself a multiple of 4.
    int down;            ///< The tile's height must be a multiple of this.
    int halo_x, halo_y;  ///< The halo of the targets' chroma filters.
    int channels;        ///< The most channels at any point of the chain.
    int target_size;     ///< The most bytes that `group` pixels take in a plane of any target.
};

/// The length of the run that a thread holds in registers. `width` is the tile's width, or 0 if that is not
/// chosen yet.
constexpr int register_run(const TileRequirements& requirements, int width) {
    for (int times = 16 / requirements.group; times > 1; times /= 2) {
        const int run = times * requirements.group;
        if (run * requirements.channels <= values::max_unfiltered_values && width % run == 0 &&
            times * requirements.target_size <= values::good_target_run_bytes) {
            return run;
        }
    }
    return requirements.group;
}

/// The default block size for tiles in registers.
inline constexpr int register_threads = 128;
/// The most samples that a thread may hold of a tile in registers, unless they are a single unit (see Plan).
inline constexpr int max_register_samples = 256;

/// The default tile in registers: one warp's runs wide, and two rows for each warp unless pixels are large.
constexpr Extent register_tile(const TileRequirements& requirements, int threads) {
    const int rows = requirements.channels * requirements.group > 64 ? requirements.down : 2;
    return {device::warp_size * register_run(requirements, 0), threads / device::warp_size * rows};
}

/// The block size for tiles in shared memory. More threads would gain 10% on the largest tiles, but a kernel
/// that uses many registers could then not be launched.
constexpr int shared_threads(Extent tile, int bytes) {
    return tile.width * tile.height >= 2048 || bytes > 40 * 1024 ? 256 : 128;
}

/// The cost of the partly used ends of a row, in cells. It favours wide tiles.
inline constexpr int cells_per_row = 8;

/// The shared memory and the work that a tile size leads to.
struct TileCost {
    long long bytes;
    double cells;  ///< The total over the chain's tiles, as a measure of the work.
};

/// Chooses the tile size for shared memory. A large tile recomputes little halo, and a small one leaves room
/// for other blocks, which hide its latency. If no candidate fits in `limit` bytes, it returns the smallest.
template <class Measure>
constexpr Extent shared_tile(const TileRequirements& requirements, int limit, const Measure& measure) {
    constexpr Extent candidates[] = {{128, 32}, {64, 32}, {64, 16}, {32, 32}, {64, 8}, {32, 16},
                                     {16, 16},  {16, 8},  {8, 8},   {8, 4},   {4, 2}};
    constexpr double cells_per_block = 1500;  // The fixed cost of starting and ending a block.
    // The time lost to latency, relative to the work, if a block has its multiprocessor to itself.
    constexpr double latency_cost = 2;
    Extent best = {};
    double lowest = 0;
    for (Extent tile : candidates) {
        tile.width = std::max(tile.width / requirements.group, 1) * requirements.group;
        const TileCost tile_cost = measure(tile);
        const long long blocks = std::min<long long>(limit / tile_cost.bytes, 8);
        if (lowest == 0) best = tile;
        if (blocks == 0) continue;
        const double cost = (tile_cost.cells + cells_per_block) / (tile.width * tile.height) *
                            (1 + latency_cost / double(blocks));
        if (lowest == 0 || cost < lowest) {
            lowest = cost;
            best = tile;
        }
    }
    return best;
}

}  // namespace pixweld::kernels::detail
