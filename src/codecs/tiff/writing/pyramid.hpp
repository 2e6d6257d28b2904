// Builds and writes the overviews of one page and their masks, row by row. Each level is made from the one
// before it, so the page needs no second pass.
#pragma once

#include <deque>
#include <span>

#include "codecs/tiff/writing/block_writer.hpp"
#include "codecs/tiff/writing/downsampler.hpp"

namespace pixweld::tiff {

class Pyramid {
public:
    /// `levels` are the overviews of `page` from the largest down, and then their masks. With `nearest`, each
    /// pixel is one of those that it covers, and otherwise their mean.
    Pyramid(const Page& page, std::span<const Page> levels, bool nearest, BlockFile& file);

    static std::uint64_t memory_for(const Page& page, std::span<const Page> levels);

    /// Takes the page's next row, with its mask if it has one.
    void add(const std::byte* pixels, const std::uint8_t* mask) { reduce(0, pixels, mask); }

    /// Appends the block locations of the levels. Call it once, after the last row.
    void take_locations(std::vector<BlockLocations>& locations);

private:
    /// Gives a row to the downsampler of `level`, and passes any row that it completes on to the next.
    void reduce(std::size_t level, const std::byte* pixels, const std::uint8_t* mask);

    std::deque<BlockWriter> images_;
    std::vector<Downsampler> downsamplers_;
};

}  // namespace pixweld::tiff
