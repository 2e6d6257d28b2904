// Reads and builds the chunks of a PNG file, and parses its IHDR. Damage is a FileError.
#pragma once

#include <string>

#include "codecs/photo/bytes.hpp"

namespace pixweld::png {

inline constexpr std::string_view file_signature = "\x89PNG\r\n\x1a\n";

/// Reads one chunk after another. A chunk's CRC is verified when its last byte is read.
class ChunkReader {
public:
    /// A chunk must start at `offset`. Call `next` to enter it.
    ChunkReader(const platform::File& file, std::uint64_t offset, std::size_t read_size)
        : cursor_(file, offset, read_size) {}

    /// Moves to the next chunk. Any rest of the current one is skipped unverified.
    void next();

    const std::string& type() const { return type_; }
    /// The file offset of the current chunk's length field.
    std::uint64_t start() const { return start_; }
    std::uint64_t offset() const { return cursor_.offset(); }
    std::size_t unread() const { return unread_; }

    /// Appends at most `max_bytes` of the chunk's unread bytes to `bytes`.
    void read(std::string& bytes, std::size_t max_bytes);

    /// Reads the rest of the chunk only to verify its CRC.
    void verify();

private:
    photo::Cursor cursor_;
    std::string type_;
    std::uint64_t start_ = 0;
    std::size_t unread_ = 0;
    std::uint32_t checksum_ = 0;
    bool open_ = false;  ///< The chunk's stored CRC has not been read yet.
};

/// A complete chunk, with its length and CRC.
std::string make_chunk(std::string_view type, std::string_view data);

/// The contents of IHDR, PLTE and tRNS.
struct Header {
    // The bits of `color_type`.
    static constexpr int indexed = 1, colored = 2, with_alpha = 4;

    std::int64_t width = 0;
    std::int64_t height = 0;
    int depth = 8;
    int color_type = 0;
    bool interlaced = false;
    std::string palette;
    std::string transparency;  ///< The alpha of each palette entry, or the one transparent colour.

    bool has(int bit) const { return (color_type & bit) != 0; }
    int colors() const { return has(colored) ? 3 : 1; }
    int stored_channels() const { return has(indexed) ? 1 : colors() + (has(with_alpha) ? 1 : 0); }
    bool has_alpha() const { return has(with_alpha) || !transparency.empty(); }
    /// The bytes that so many pixels of a row take in the file, without the filter type byte.
    std::size_t stored_size(std::int64_t pixels) const {
        return (pixels * stored_channels() * depth + 7) / 8;
    }
};

/// Parses the data of IHDR. Throws a FileError if it is invalid.
Header parse_header(std::string_view data);

[[noreturn]] void throw_damaged(std::string_view cause);

}  // namespace pixweld::png
