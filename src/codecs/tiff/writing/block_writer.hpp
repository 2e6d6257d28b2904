// The strips or tiles of one image of a TIFF that is being written.
//
// Uncompressed rows go straight to places that are known beforehand. Compressed rows of blocks are encoded by
// the thread that completes them, and appended in order.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "codecs/tiff/writing/page_encoder.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

/// A file that is handed out from front to back.
struct BlockFile {
    platform::NewFile& file;
    std::uint64_t end = 0;

    /// Returns the offset of `size` more bytes.
    std::uint64_t claim(std::uint64_t size) { return std::exchange(end, end + size); }
};

/// Where the blocks of an image are.
struct BlockPlaces {
    std::vector<std::uint64_t> offsets;
    std::vector<std::uint64_t> sizes;
};

class BlockWriter {
public:
    BlockWriter(const Page& page, BlockFile& file) : encoder_(page), file_(file) {}

    // These are as in Writer.
    static std::int64_t row_multiple(const Page& page);
    static std::uint64_t memory_for(const Page& page);
    /// The part of that which is kept from one write to the next, if `prepare` is never called.
    static std::uint64_t kept_memory_for(const Page& page);
    void prepare(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void write(std::int64_t first_row, std::int64_t rows, std::byte* pixels);

    /// To be called once, after the last row.
    BlockPlaces take_places() { return std::move(places_); }

private:
    struct Gathered {
        Buffer pixels;
        std::int64_t rows = 0;
    };

    template <class Rows>
    typename Rows::node_type take(Rows& rows, std::int64_t row) {
        const std::lock_guard lock(mutex_);
        return rows.extract(row);
    }

    void begin();
    void write_plain(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void encode(std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    /// Adds to a row of blocks that comes in parts, and returns it if that makes it whole.
    Buffer gather(std::int64_t row, std::int64_t before, std::int64_t count, const std::byte* part);
    void append(std::int64_t row);

    const PageEncoder encoder_;
    BlockFile& file_;
    BlockPlaces places_;
    CutBuffers spare_;

    std::mutex mutex_;
    std::set<std::int64_t> prepared_;  ///< The first rows of bands that are not written yet.
    // By the number of their row of blocks.
    std::map<std::int64_t, Gathered> gathered_;
    std::map<std::int64_t, EncodedRow> encoded_;
};

}  // namespace pixweld::tiff
