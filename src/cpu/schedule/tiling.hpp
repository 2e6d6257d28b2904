// Divides an image into tiles for the threads: into strips so that the working set stays in cache, and into
// bands so that every thread has work. The tiles cover the image exactly once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/stencil/stencil_chain.hpp"

namespace pixweld::cpu {

/// The smallest useful amount of work for a thread, some tens of microseconds. It is worth waking a thread
/// for, and short enough to be distributed evenly.
inline constexpr double instructions_per_piece = 2e6;

/// A rectangle, in the coordinates of the whole image.
struct Tile {
    Interval columns;
    Interval rows;
};

/// The strip width at which the ring buffers of `stencils` fit in cache, for an image that is `width` wide.
std::int64_t strip_width_for(const StencilChain& stencils, std::int64_t width);

/// The costs that decide how many bands a strip is divided into.
struct BandCosts {
    double row_work;        ///< Estimated instructions for one row of a strip.
    double efficient_rows;  ///< From this height on, a band spends little on recomputing its halo.
    /// A band of this height recomputes much, but that is still better than leaving threads idle.
    double min_rows;
    /// Band heights are multiples of this.
    std::int64_t multiple = batch_rows;
    bool allocates = false;  ///< Whether each tile needs more scratch memory than a thread retains.
};

/// A list of tiles, band by band from the top. Threads should take them in that order.
class Tiling {
public:
    Tiling(const Tile& whole, std::int64_t strip_width, const BandCosts& costs, int threads);

    /// The tiling of a stencil chain's output. With `whole_rows` there is a single strip, as working in place
    /// requires.
    Tiling(const StencilChain& stencils, std::int64_t width, std::int64_t height, int threads,
           bool whole_rows);

    std::size_t size() const { return static_cast<std::size_t>(strips_) * bottoms_.size(); }
    Tile operator[](std::size_t index) const;

    /// The size of a tile in a band of average height.
    Size typical_size() const;

private:
    Tiling(const StencilChain& stencils, const Tile& whole, std::int64_t strip_width, int threads);

    Tile whole_;
    std::int64_t strip_width_;
    std::int64_t strips_;
    std::vector<std::int64_t> bottoms_;  ///< The row at which each band ends.
};

}  // namespace pixweld::cpu
