// Writes the strips or tiles of one image of a TIFF, and records their locations.
//
// Uncompressed rows go straight to offsets that are known beforehand. A compressed row of blocks is encoded
// by the thread that completes it, and appended in order. Threads may use it as they use a Writer.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "codecs/tiff/writing/page_encoder.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

/// A file whose space is allocated from front to back.
struct BlockFile {
    platform::NewFile& file;
    std::uint64_t end = 0;

    /// Reserves `size` more bytes, and returns their offset.
    std::uint64_t claim(std::uint64_t size) { return std::exchange(end, end + size); }
};

/// The offsets and byte counts of an image's blocks.
struct BlockLocations {
    std::vector<std::uint64_t> offsets;
    std::vector<std::uint64_t> sizes;
};

class BlockWriter {
public:
    BlockWriter(const Page& page, BlockFile& file) : encoder_(page), file_(file) {}

    // These have the contracts of Writer's members of the same names.
    static std::int64_t row_multiple(const Page& page);
    static std::uint64_t memory_for(const Page& page);
    /// The part of `memory_for` that is kept from one write to the next, if `prepare` is never called.
    static std::uint64_t kept_memory_for(const Page& page);
    void prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void write(std::int64_t first_row, std::int64_t rows, std::byte* pixels);

    /// Call it once, after the last row.
    BlockLocations take_locations() { return std::move(locations_); }

private:
    /// A row of blocks that arrives in parts, and the number of its rows so far.
    struct Gathered {
        Buffer pixels;
        std::int64_t rows = 0;
    };

    /// Removes and returns the entry for `row` from a set or a map, under the lock.
    template <class Rows>
    typename Rows::node_type take(Rows& rows, std::int64_t row) {
        const std::lock_guard lock(mutex_);
        return rows.extract(row);
    }

    /// Makes the lists of locations, and reserves the space for all blocks if they are uncompressed.
    void begin();
    void write_uncompressed(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    /// Compresses each row of blocks that these rows complete, into `encoded_`.
    void encode(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    /// Adds to a row of blocks that arrives in parts. Returns its pixels once it is complete, and an empty
    /// buffer before.
    Buffer gather(std::int64_t row, std::int64_t before, std::int64_t count, const std::byte* part);
    /// Writes a compressed row of blocks at the end of the file.
    void append(std::int64_t row);

    const PageEncoder encoder_;
    BlockFile& file_;
    BlockLocations locations_;
    BlockBuffers scratch_;

    std::mutex mutex_;
    std::set<std::int64_t> prepared_;  ///< The first rows of the bands that are prepared but not yet written.
    // Both are keyed by the row of blocks.
    std::map<std::int64_t, Gathered> gathered_;
    std::map<std::int64_t, EncodedRow> encoded_;
};

}  // namespace pixweld::tiff
