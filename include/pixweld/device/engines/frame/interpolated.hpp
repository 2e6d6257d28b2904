// A specialisation of Ingest that interpolates 4:2:0 chroma vertically while it reads.
//
// The results are sums of a few quarters of integers, which are exact, so they have the same bits as the
// vertical filter that they replace. That filter would need a halo of rows, and would keep the filters after
// it from reading the source with their own border.
#pragma once

#include "pixweld/device/engines/frame/ingest.hpp"

namespace pixweld::device {

/// With `Cosited`, a chroma sample lies on the upper of its two rows. Otherwise it lies between them.
template <class Format, bool Cosited>
struct Interpolated {};

template <class Format, bool Cosited, int Pixels, bool Aligned>
class Ingest<Interpolated<Format, Cosited>, Pixels, Aligned> {
    using Nearest = Ingest<Format, Pixels, Aligned>;
    static_assert(Format::down == 2);

public:
    using Row = typename Nearest::Row;

    struct Loaded {
        typename Nearest::Loaded own;
        typename Nearest::Loaded other;
    };

    PIXWELD_DEVICE Ingest(const FrameJob& job, int x)
        : nearest_(job, x), top_(job.top), bottom_(job.bottom) {}

    PIXWELD_DEVICE Loaded load(Word y) const {
        return {nearest_.load(y), nearest_.load_later_planes(other_row(y))};
    }

    PIXWELD_DEVICE void prefetch_row(Word y) const { nearest_.prefetch_row(y); }

    PIXWELD_DEVICE Row decode(const Loaded& loaded, Word y) const {
        constexpr float share = Cosited ? 0.5F : 0.25F;
        Row row = nearest_.decode(loaded.own, y);
        const Row other = nearest_.decode(loaded.other, other_row(y));
        PIXWELD_UNROLL
        for (int n = 0; n < 2 * Pixels; ++n) {
            float& chroma = row.values[n / Pixels][n % Pixels];
            chroma = multiply_add(share, subtract(other.values[n / Pixels][n % Pixels], chroma), chroma);
        }
        return row;
    }

private:
    /// The adjacent row whose chroma is mixed into row `y`, limited to the rows that are in memory.
    PIXWELD_DEVICE int other_row(Word y) const {
        return y % 2 != 0 ? smaller(int(y) + 1, bottom_ - 1) : Cosited ? int(y) : larger(int(y) - 1, top_);
    }

    Nearest nearest_;
    int top_;
    int bottom_;
};

}  // namespace pixweld::device
