// Decompresses ThunderScan's runs and differences of 4-bit samples. libtiff 4.5.0 silently drops a run that
// ends a row.
#include <algorithm>

#include "codecs/tiff/decoding/decompressor.hpp"

namespace pixweld::tiff {
namespace {

class ThunderScan final : public Decompressor {
public:
    using Decompressor::Decompressor;
    void finish() override {}

private:
    void restart() override { rest_ = {}; }

    std::size_t produce(std::span<std::byte> bytes) override {
        if (layout().coding.bits != 4 || layout().grid.channels != 1)
            fail("ThunderScan is only for 4-bit grey");
        std::ranges::fill(bytes, std::byte{0});
        for (std::int64_t done = 0; done < std::ssize(bytes); done += layout().line_size(0))
            decode_row(bytes.data() + done, layout().grid.width);
        return bytes.size();
    }

    void decode_row(std::byte* row, std::int64_t width) {
        int value = 0;
        std::int64_t x = 0;
        const auto put = [&](int next) {
            value = next & 15;
            if (x == width) return;
            row[x / 2] |= static_cast<std::byte>(x % 2 == 0 ? value << 4 : value);
            ++x;
        };
        while (x < width) {
            if (rest_.empty()) rest_ = next_input();
            if (rest_.empty()) fail("its data ends early");
            const int code = std::to_integer<int>(rest_.front());
            rest_ = rest_.subspan(1);
            // The top two bits: 0 repeats the last value, 3 gives a new one, and 1 and 2 hold differences.
            const int kind = code >> 6;
            if (kind == 0) {
                if (code > width - x) fail("a ThunderScan run reaches past its row");
                for (int n = 0; n < code; ++n) put(value);
            } else if (kind == 3) {
                put(code);
            } else {
                // Three signed differences of 2 bits, or two of 3. The most negative value means "skip".
                const int bits = kind + 1;
                const int half = 1 << kind;
                for (int shift = 6 - bits; shift >= 0; shift -= bits) {
                    const int field = code >> shift & (2 * half - 1);
                    if (field != half) put(value + (field ^ half) - half);
                }
            }
        }
    }

    std::span<const std::byte> rest_;
};

}  // namespace

std::unique_ptr<Decompressor> make_thunderscan_decompressor(const platform::File& file) {
    return std::make_unique<ThunderScan>(file);
}

}  // namespace pixweld::tiff
