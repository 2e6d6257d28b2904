// The one zlib stream that runs through a PNG's IDAT chunks. ISA-L inflates it twice as fast as zlib would.
#pragma once

#include <isa-l/igzip_lib.h>

#include "codecs/png/chunks.hpp"

namespace pixweld::png {

/// A copy goes on from the same place by itself. It is too large for the stack.
class ImageData {
public:
    /// The first IDAT chunk starts at `offset`.
    ImageData(const platform::File& file, std::uint64_t offset);

    void read(std::uint8_t* bytes, std::size_t count);
    void skip(std::uint64_t count);

    /// Verifies the checksums that are still to come.
    void finish();

private:
    /// Returns how many bytes there were, which is fewer only at the end.
    std::size_t inflate(std::uint8_t* bytes, std::uint32_t room);
    void refill();

    Chunks chunks_;
    std::string input_;  ///< Its last `state_.avail_in` bytes are unread.
    inflate_state state_{};
};

}  // namespace pixweld::png
