// The samples of one page of a TIFF, with its mask and its overviews, which are made in the same pass.
#pragma once

#include <deque>

#include "codecs/tiff/block_writer.hpp"
#include "codecs/tiff/reducer.hpp"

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

    /// Of the page and then of its companions. To be called once, after the last row.
    std::vector<BlockPlaces> take_places();

private:
    /// Passes a row of the level above to the overview `level`, and on to the smaller ones.
    void reduce(std::size_t level, const std::byte* pixels, const std::uint8_t* mask);

    const Page& page_;
    std::deque<BlockWriter> images_;  ///< The page, and then its companions.
    std::vector<Reducer> reducers_;
    Buffer mask_row_;
};

}  // namespace pixweld::tiff
