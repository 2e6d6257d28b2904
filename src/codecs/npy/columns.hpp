// Rows from an array in Fortran order, which is stored column by column.
//
// The first axis varies fastest there. So the axes that come before the rows, of pages or of channels, make a
// cell of samples at each row of a column, and channels that come last make planes.
#pragma once

#include <atomic>

#include "codecs/npy/samples.hpp"
#include "codecs/page.hpp"
#include "core/buffer.hpp"

namespace pixweld::npy {

/// It holds a slab of rows that takes a run of at least 256 bytes from every column, however few rows are
/// asked for. So the number of reads for a page grows only with the size of the file, and memory only with
/// the width. A page is spread over the whole file, so the slab has as many whole pages as are allowed.
class Columns {
public:
    /// `page` describes each of the `pages`.
    Columns(const Samples& samples, const Page& page, std::int64_t pages);

    /// Lets the slab be that much larger, for longer runs or more pages.
    void allow(std::uint64_t bytes) { allowed_ = bytes; }

    /// Without what is allowed on top.
    std::uint64_t memory() const;

    void read(std::int64_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels);

private:
    std::int64_t slab_rows(std::uint64_t allowed) const;
    void fill(std::int64_t first_page, std::int64_t first_row);
    /// Reads a block of one plane, and puts the samples of the slab's pages in their places.
    void turn(int plane, std::int64_t x, std::int64_t columns, std::int64_t y, std::int64_t rows);

    const Samples& samples_;
    const Page& page_;
    const std::int64_t pages_;
    const int planes_;
    const std::int64_t cell_samples_;
    const std::int64_t cell_bytes_;
    std::atomic<std::uint64_t> allowed_ = 0;

    Buffer slab_;
    Buffer runs_;
    std::int64_t first_page_ = 0;  ///< The pages in the slab.
    std::int64_t end_page_ = 0;
    std::int64_t begin_ = 0;  ///< The rows that it has of each.
    std::int64_t end_ = 0;
};

}  // namespace pixweld::npy
