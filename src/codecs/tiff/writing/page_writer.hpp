// Writes the samples of one TIFF page, together with its mask and its overviews, which are made in the same
// pass.
//
// Averaging a class map would invent classes, and few files say that they hold classes. So a single channel
// of integers gets both averaged and nearest-neighbour overviews, until it has shown too many distinct values
// to be a class map.
#pragma once

#include <optional>
#include <set>

#include "codecs/tiff/writing/pyramid.hpp"

namespace pixweld::tiff {

class PageWriter {
public:
    /// `page` must be finalised, and must outlive the writer. The blocks of its auxiliary images go into
    /// `auxiliary_file`, which is null if it has none. If they were mixed with the page's own blocks, their
    /// offsets would depend on how the rows arrive.
    PageWriter(const Page& page, BlockFile& file, BlockFile* auxiliary_file);

    // These have the contracts of Writer's members of the same names. `mask` is null unless the page has one.
    static std::uint64_t memory_for(const Page& page);
    void prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void write(std::int64_t first_row, std::int64_t rows, std::byte* pixels, const std::uint8_t* mask);

    /// The locations of the page's blocks, and then of its auxiliary images' blocks. Call it once, after the
    /// last row.
    std::vector<BlockLocations> take_locations();

private:
    /// Counts distinct values, and abandons the nearest-neighbour overviews once there are too many.
    void count_values(const std::byte* row);

    const Page& page_;
    BlockWriter image_;
    std::optional<BlockWriter> mask_;
    Buffer mask_row_;
    std::optional<Pyramid> means_;
    std::optional<Pyramid> nearest_;  ///< Takes precedence over `means_` as long as it is set.
    std::set<double> values_;         ///< The distinct values so far.
    std::vector<double> numbers_;     ///< Scratch space for one row.
};

}  // namespace pixweld::tiff
