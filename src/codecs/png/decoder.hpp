// Decodes the rows of a PNG from top to bottom. The file must outlive the decoder.
//
// An interlaced (Adam7) image is stored as seven passes in sequence. Each pass gets its own position in the
// zlib stream, so that none has to be held in memory. The price is inflating the first half of the stream
// twice.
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

    /// After the last row, it verifies the rest of the image data.
    void read_row(std::uint8_t* pixels);

private:
    struct Pass;

    const SampleExpander expander_;
    const std::int64_t height_;
    std::vector<Pass> passes_;
    std::int64_t row_ = 0;
};

}  // namespace pixweld::png
