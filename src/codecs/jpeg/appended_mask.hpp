// Reads the mask that GDAL appends to a JPEG: a zlib stream with a bit for each pixel, lowest bit first and
// without padding between rows, and then the length of the JPEG itself in four little-endian bytes. The file
// must outlive the reader.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <vector>

#include "platform/files.hpp"

namespace pixweld::jpeg {

class AppendedMask {
public:
    /// Whether a mask follows the JPEG, which ends at the offset `end` of `file`.
    static bool follows(const platform::File& file, std::uint64_t end);

    AppendedMask(const platform::File& file, std::uint64_t end);
    ~AppendedMask() { inflateEnd(&stream_); }
    AppendedMask(const AppendedMask&) = delete;
    AppendedMask& operator=(const AppendedMask&) = delete;

    /// Expands `count` pixels, from pixel number `first`, to a byte each. Reads must move forwards.
    void read(std::uint64_t first, std::uint64_t count, std::uint8_t* mask);

private:
    void inflate_more();

    const platform::File& file_;
    std::uint64_t offset_;  ///< The file offset of the next compressed bytes.
    z_stream stream_{};
    std::vector<std::uint8_t> compressed_;
    std::vector<std::uint8_t> bits_;  ///< The piece of the mask that was inflated last.
    std::uint64_t first_byte_ = 0;    ///< The position of `bits_[0]` in the whole mask.
};

}  // namespace pixweld::jpeg
