// How an image is shared out: in strips that keep a chain's rings in the cache, and bands for the threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/stencil/stencil_chain.hpp"

namespace pixweld::cpu {

/// Some tens of microseconds: worth waking a thread for, and short enough to share out evenly.
inline constexpr double instructions_per_piece = 2e6;

struct Tile {
    Interval columns;
    Interval rows;
};

std::int64_t strip_width_for(const StencilChain& stencils, std::int64_t width);

/// What decides how many bands a strip is cut into.
struct Banding {
    double row_work;      ///< The instructions for a row of a strip.
    double thrifty_rows;  ///< A band of so many repeats little of its neighbours' work.
    double least_rows;    ///< One of so many repeats much, which is still better than leaving threads idle.
    std::int64_t multiple = batch_rows;
    bool allocates = false;  ///< Whether each tile needs fresh memory.
};

class Tiling {
public:
    Tiling(const Tile& whole, std::int64_t strip_width, const Banding& banding, int threads);

    /// For an output of this size, which has the use of so many threads.
    Tiling(const StencilChain& stencils, std::int64_t width, std::int64_t height, int threads,
           bool whole_rows);

    std::size_t size() const { return static_cast<std::size_t>(strips_) * bottoms_.size(); }
    Tile operator[](std::size_t index) const;

    /// Of a tile in a band of the mean height.
    Size usual_size() const;

private:
    Tiling(const StencilChain& stencils, const Tile& whole, std::int64_t strip_width, int threads);

    Tile whole_;
    std::int64_t strip_width_;
    std::int64_t strips_;
    std::vector<std::int64_t> bottoms_;  ///< Of the bands.
};

}  // namespace pixweld::cpu
