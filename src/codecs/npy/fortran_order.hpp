// Reads rows from an array in Fortran order, which is stored column by column.
//
// The first axis varies fastest there. So the axes before the rows (pages, or leading channels) form a cell
// of adjacent samples at each row of a column, and trailing channels form separate planes.
#pragma once

#include <atomic>

#include "codecs/npy/samples.hpp"
#include "codecs/page.hpp"
#include "core/buffer.hpp"

namespace pixweld::npy {

/// Caches a slab of rows that takes a segment of at least 256 bytes from every column, however few rows are
/// requested. The number of reads for a page therefore grows only with the size of the file, and memory only
/// with the width. A page is spread over the whole file, so the slab holds as many whole pages as the budget
/// allows.
class FortranOrderReader {
public:
    /// `page` describes each of the `pages`. It and `samples` must outlive the reader.
    FortranOrderReader(const Samples& samples, const Page& page, std::int64_t pages);

    /// Lets the slab grow by `bytes`, for longer segments or more pages.
    void set_extra_memory(std::uint64_t bytes) { extra_bytes_ = bytes; }

    /// The memory needed, without the extra that `set_extra_memory` grants.
    std::uint64_t memory() const;

    void read(std::int64_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels);

private:
    /// The rows that the slab has of each page, if it may grow by `extra_bytes`.
    std::int64_t slab_rows(std::uint64_t extra_bytes) const;
    /// Refills the slab, so that it starts with `first_page` and includes `first_row`.
    void fill(std::int64_t first_page, std::int64_t first_row);
    /// Reads a block of one plane, and transposes the samples of the slab's pages into the slab.
    void transpose_block(int plane, std::int64_t x, std::int64_t columns, std::int64_t y, std::int64_t rows);

    const Samples& samples_;
    const Page& page_;
    const std::int64_t pages_;
    const int planes_;                 ///< The number of trailing channels, or 1 if the channels come first.
    const std::int64_t cell_samples_;  ///< The samples in a cell, as the top of this file defines it.
    const std::int64_t cell_bytes_;
    std::atomic<std::uint64_t> extra_bytes_ = 0;

    Buffer slab_;
    Buffer segments_;              ///< The column segments of the block that is being transposed.
    std::int64_t first_page_ = 0;  ///< The range of pages in the slab.
    std::int64_t end_page_ = 0;
    std::int64_t begin_ = 0;  ///< The range of rows that the slab has of each page.
    std::int64_t end_ = 0;
};

}  // namespace pixweld::npy
