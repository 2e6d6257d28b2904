// Rows from an array in Fortran order, which stores each channel column by column.
#pragma once

#include <atomic>

#include "codecs/npy/samples.hpp"
#include "codecs/page.hpp"
#include "core/buffer.hpp"

namespace pixweld::npy {

/// It holds a slab of rows that takes a run of at least 256 bytes from every column, however few rows are
/// asked for. So the number of reads grows only with the size of the file, and memory only with the width.
class Columns {
public:
    Columns(const Samples& samples, const Page& page) : samples_(samples), page_(page) {}

    /// Lets the slab be that much larger, for longer runs.
    void allow(std::uint64_t bytes) { allowed_ = bytes; }

    /// Without what is allowed on top.
    std::uint64_t memory() const;

    void read(std::int64_t first_row, std::int64_t rows, std::byte* pixels);

private:
    std::int64_t slab_rows(std::uint64_t allowed) const;
    void fill(std::int64_t first_row);

    const Samples& samples_;
    const Page& page_;
    std::atomic<std::uint64_t> allowed_ = 0;

    Buffer slab_;
    Buffer runs_;
    std::int64_t begin_ = 0;  ///< The rows in the slab.
    std::int64_t end_ = 0;
};

}  // namespace pixweld::npy
