// Inflates the one zlib stream that runs through a PNG's IDAT chunks, with ISA-L, which is twice as fast as
// zlib. Damage is a FileError.
#pragma once

#include <isa-l/igzip_lib.h>

#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// A copy continues independently from the same position. The object is too large for the stack.
class IdatStream {
public:
    /// The first IDAT chunk starts at `offset`.
    IdatStream(const platform::File& file, std::uint64_t offset);

    void read(std::uint8_t* bytes, std::size_t count);
    void skip(std::uint64_t count);

    /// Reads to the end of the stream, and verifies the remaining checksums.
    void finish();

private:
    /// Returns the number of bytes produced, which is less than `output_size` only at the end of the stream.
    std::size_t inflate(std::uint8_t* bytes, std::uint32_t output_size);
    void refill();

    ChunkReader chunks_;
    std::string input_;  ///< Its last `state_.avail_in` bytes are unread.
    inflate_state state_{};
};

}  // namespace pixweld::png
