// The chunks of a PNG file, and what its header and palette say.
#pragma once

#include <string>

#include "codecs/photo/bytes.hpp"

namespace pixweld::png {

inline constexpr std::string_view file_signature = "\x89PNG\r\n\x1a\n";

/// Reads chunk after chunk. A checksum is verified when the last byte of its chunk is taken.
class Chunks {
public:
    /// A chunk starts at `offset`.
    Chunks(const platform::File& file, std::uint64_t offset, std::size_t batch)
        : cursor_(file, offset, batch) {}

    /// Passes over the rest of this chunk unchecked.
    void next();

    const std::string& type() const { return type_; }
    std::uint64_t start() const { return start_; }
    std::uint64_t offset() const { return cursor_.offset(); }
    std::size_t unread() const { return unread_; }

    /// Adds at most `most` of the chunk's bytes to `bytes`.
    void read(std::string& bytes, std::size_t most);

    /// Reads the rest of the chunk for its checksum alone.
    void verify();

private:
    photo::Cursor cursor_;
    std::string type_;
    std::uint64_t start_ = 0;
    std::size_t unread_ = 0;
    std::uint32_t checksum_ = 0;
    bool open_ = false;  ///< The stored checksum is still to come.
};

/// With its length and checksum.
std::string make_chunk(std::string_view type, std::string_view data);

struct Header {
    // The bits of `color_type`.
    static constexpr int indexed = 1, colored = 2, with_alpha = 4;

    std::int64_t width = 0;
    std::int64_t height = 0;
    int depth = 8;
    int color_type = 0;
    bool interlaced = false;
    std::string palette;
    std::string transparency;  ///< The alphas of a palette, or the one colour that is transparent.

    bool has(int bit) const { return (color_type & bit) != 0; }
    int colors() const { return has(colored) ? 3 : 1; }
    int stored_channels() const { return has(indexed) ? 1 : colors() + (has(with_alpha) ? 1 : 0); }
    bool has_alpha() const { return has(with_alpha) || !transparency.empty(); }
    std::size_t stored_size(std::int64_t pixels) const {
        return (pixels * stored_channels() * depth + 7) / 8;
    }
};

/// Of the data of IHDR. Throws a FileError.
Header parse_header(std::string_view data);

[[noreturn]] void throw_damaged(std::string_view cause);

}  // namespace pixweld::png
