// One thread's means of turning blocks into pixels: whole, or a few rows at a time.
#pragma once

#include <memory>
#include <vector>

#include "codecs/tiff/decoding/decompressor.hpp"
#include "codecs/tiff/decoding/lines.hpp"

namespace pixweld::tiff {

/// A page with the places of its blocks.
struct OpenPage {
    const Layout& layout;
    std::vector<Extent> extents;
    std::uint64_t directory;  ///< Its offset.
    Repairs& repairs;
};

class BlockDecoder {
public:
    /// What `decode` and `stream` hold, besides the caller's pixels.
    static std::int64_t memory_to_decode(const Layout& layout);
    static std::int64_t memory_to_stream(const Layout& layout);

    explicit BlockDecoder(const platform::File& file) : file_(file) {}

    /// Decodes all planes of one place of the grid, whose first pixel goes to `pixels`.
    void decode(const OpenPage& page, std::int64_t row, std::int64_t column, std::byte* pixels,
                std::int64_t row_step);

    /// Gives rows of the image, and goes on from there next time. With no `pixels` it only checks them.
    /// A decoder that streams must stay with its page, and cannot go on after an error.
    void stream(const OpenPage& page, std::int64_t first_row, std::int64_t rows, std::byte* pixels);

private:
    void make_streams(const Layout& layout, std::int64_t count);
    std::span<std::byte> room_for(const Layout& layout, int plane, std::int64_t rows, std::byte* pixels);
    void read_plain_strips(const OpenPage& page, std::int64_t first_row, std::int64_t rows,
                           std::byte* pixels);
    void stream_lines(const OpenPage& page, std::int64_t first_row, std::int64_t rows, std::byte* pixels);
    void seek(const OpenPage& page, std::int64_t first_row);

    const platform::File& file_;
    int codec_ = 0;
    std::vector<std::unique_ptr<Decompressor>> streams_;  ///< To stream, one for each plane of each column.
    std::vector<Buffer> lines_;                           ///< For each plane.
    std::vector<const std::byte*> planes_;
    LineConverter converter_;

    std::int64_t block_row_ = -1;  ///< Where the streams are.
    std::int64_t next_row_ = 0;
    Buffer shared_rows_;  ///< Those of one line, which the caller takes in parts.
    std::int64_t first_shared_ = -1;
};

}  // namespace pixweld::tiff
