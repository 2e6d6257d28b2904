// Exgest converts a warp's rows of floats to a frame's format, and stores them from the top of the strip
// down. The whole warp must call `store` together. No byte outside a row is written.
#pragma once

#include "pixweld/device/engines/sliding_window/stage.hpp"
#include "pixweld/device/formats/frame.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::device {

/// The lanes of a warp that store their runs. The others only supply the halo.
struct StoringLanes {
    int first;
    int count;

    /// Whether this thread's lane is one of them.
    PIXWELD_DEVICE bool has_own() const { return Word(lane_index() - first) < Word(count); }
};

/// `Aligned` means the same as for Ingest. With `Averages`, a shared chroma sample is the mean of its pixels.
/// That gives the same bits as the equivalent filters, but needs no halo.
template <class Format, int Pixels, bool Aligned, bool Averages>
class Exgest {
public:
    using Row = FloatRow<Pixels, Format::channels>;

    /// `y` is the first row to write in the target. It must not fall between two rows that share their
    /// chroma.
    PIXWELD_DEVICE Exgest(const FrameJob& job, const Strip& strip, StoringLanes lanes, int y)
        : strip_(strip), lanes_(lanes), x_(strip.x + lane_index() * Pixels), y_(y), rows_(job.rows) {
        PIXWELD_UNROLL
        for (int n = 0; n < Format::planes; ++n) {
            planes_[n] = job.target.plane(n);
            planes_[n].data += (n > 0 ? Word(y) / Format::down : y) * planes_[n].pitch +
                               Format::offset_of(n, Aligned ? x_ : first_x());
        }
    }

    /// Writes the next row. Chroma that two rows share is written with the upper one, or with the lower if it
    /// is averaged.
    PIXWELD_DEVICE void store(Row row) {
        const int inside = Aligned ? Pixels : strip_.width - x_;
        const bool upper = Format::down == 1 || y_ % 2 == 0;
        const bool has_chroma = Averages && Format::down > 1 ? !upper || y_ == rows_ - 1 : upper;
        if constexpr (Averages) average(row, inside, upper);
        FrameRun<Format, Pixels> run;
        Format::encode(
            run, [&](int pixel, int channel) { return row.values[channel][pixel]; }, inside);
        store_plane(0, run.template get<Format::run_size(0, Pixels)>(0));
        if (has_chroma) {
            PIXWELD_UNROLL
            for (int n = 1; n < Format::planes; ++n)
                store_plane(n, run.template get<Format::run_size(1, Pixels)>(n));
        }
        ++y_;
    }

private:
    /// The first column that the warp stores.
    PIXWELD_DEVICE int first_x() const { return strip_.x + lanes_.first * Pixels; }

    /// Averages the chroma of each block of pixels. A last column or row without a partner is used twice.
    PIXWELD_DEVICE void average(Row& row, int inside, bool upper) {
        PIXWELD_UNROLL
        for (int n = 0; n < 2 * Pixels; n += 2) {
            float* pair = row.values[n / Pixels] + n % Pixels;
            const float right = n % Pixels + 1 < inside ? pair[1] : pair[0];
            pair[0] = multiply_add(0.5F, right, multiply_add(0.5F, pair[0], 0.0F));
            if constexpr (Format::down > 1) {
                if (upper) halves_[n / 2] = multiply_add(0.5F, pair[0], 0.0F);
                pair[0] = multiply_add(0.5F, pair[0], halves_[n / 2]);
            }
        }
    }

    template <int Size>
    PIXWELD_DEVICE void store_plane(int plane, const Bytes<Size>& bytes) {
        Byte* const target = planes_[plane].data;
        planes_[plane].data += planes_[plane].pitch;
        if constexpr (Aligned) {
            if (lanes_.has_own() && x_ < strip_.width) bytes.store_whole(target);
        } else {
            const Offset rest = Format::row_size(plane, strip_.width) - Format::offset_of(plane, first_x());
            const int size = rest < lanes_.count * Size ? int(rest) : lanes_.count * Size;
            if constexpr (Size % 4 == 0) {
                store_strip(bytes, lanes_.first, target, size, strip_.exchange);
            } else {
                const int before = (lane_index() - lanes_.first) * Size;
                bytes.store_part(target + before, -before, size - before);
            }
        }
    }

    const Strip& strip_;
    StoringLanes lanes_;
    int x_;
    int y_;
    int rows_;
    Surface planes_[Format::planes];
    float halves_[Pixels] = {};  ///< Half of the upper row's chroma, to which the lower row's is added.
};

}  // namespace pixweld::device
