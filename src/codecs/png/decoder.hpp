// The rows of a PNG, from top to bottom.
//
// An interlaced image is seven smaller ones in turn. Each gets a place of its own in the stream, so that
// none is held, at the price of inflating the first half of the stream twice.
#pragma once

#include <vector>

#include "codecs/png/samples.hpp"

namespace pixweld::png {

class Decoder {
public:
    /// The first IDAT chunk starts at `offset`.
    Decoder(const platform::File& file, std::uint64_t offset, const Header& header);
    ~Decoder();

    static std::uint64_t memory_for(const Header& header);

    std::int64_t next_row() const { return row_; }

    /// Verifies the rest of the image data after the last row.
    void read_row(std::uint8_t* pixels);

private:
    struct Pass;

    const Expander expander_;
    const std::int64_t height_;
    std::vector<Pass> passes_;
    std::int64_t row_ = 0;
};

}  // namespace pixweld::png
