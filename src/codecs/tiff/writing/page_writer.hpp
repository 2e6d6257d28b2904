// The samples of one page of a TIFF, with its mask and its overviews, which are made in the same pass.
//
// Means of class codes would be classes that the map does not have, and few files say that they hold classes.
// So one band of integers gets overviews of both kinds, until it has shown too many values to be classes.
#pragma once

#include <optional>
#include <set>

#include "codecs/tiff/writing/pyramid.hpp"

namespace pixweld::tiff {

class PageWriter {
public:
    /// `page` is settled, and must outlive the writer. The blocks of its companions go into `companion_file`,
    /// which is null if it has none. Among the page's own blocks, their places would depend on how the rows
    /// arrive.
    PageWriter(const Page& page, BlockFile& file, BlockFile* companion_file);

    // These are as in Writer. `mask` is null unless the page has one.
    static std::uint64_t memory_for(const Page& page);
    void prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void write(std::int64_t first_row, std::int64_t rows, std::byte* pixels, const std::uint8_t* mask);

    /// The places of the page's blocks, and then of its companions'. To be called once, after the last row.
    std::vector<BlockPlaces> take_places();

private:
    /// Gives up the overviews that pick, once the page has too many values.
    void count_values(const std::byte* row);

    const Page& page_;
    BlockWriter image_;
    std::optional<BlockWriter> mask_;
    Buffer mask_row_;
    std::optional<Pyramid> means_;
    std::optional<Pyramid> picks_;  ///< It is the one that counts, as long as it is there.
    std::set<double> values_;
    std::vector<double> numbers_;
};

}  // namespace pixweld::tiff
