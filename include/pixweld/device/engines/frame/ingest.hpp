// Ingest reads a lane's run from the rows of a frame, and converts it to floats. `load` only issues the loads
// and `decode` waits for them, so a caller can keep several rows in flight. No byte outside a row is read.
#pragma once

#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/formats/frame.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::device {

/// `Aligned` promises that every row of every plane consists of complete, aligned runs.
template <class Format, int Pixels, bool Aligned>
class Ingest {
    static constexpr int first_size = Format::run_size(0, Pixels), other_size = Format::run_size(1, Pixels);

public:
    using Row = FloatRow<Pixels, Format::channels>;

    /// The bytes of a run, whose loads may still be in flight.
    struct Loaded {
        UnalignedLoad<first_size> first;
        UnalignedLoad<other_size> others[Format::planes];
    };

    /// A run that starts outside the image gives arbitrary samples.
    PIXWELD_DEVICE Ingest(const FrameJob& job, int x) {
        if (Word(x) >= Word(job.width)) x = 0;
        PIXWELD_UNROLL
        for (int n = 0; n < Format::planes; ++n) {
            const Offset offset = Format::offset_of(n, x);
            if constexpr (!Aligned) {
                n == 0 ? ends_[0].template find<first_size>(offset, Format::row_size(n, job.width))
                       : ends_[1].template find<other_size>(offset, Format::row_size(n, job.width));
            }
            planes_[n] = job.source.plane(n);
            planes_[n].data = opaque(planes_[n].data + offset + ends_[n > 0].inset);
        }
    }

    PIXWELD_DEVICE Loaded load(Word y) const {
        Loaded loaded = {};
        load_plane(0, y, loaded.first);
        return load_later_planes(y, loaded);
    }

    /// Loads all planes but the first, which in YUV are those of the chroma.
    PIXWELD_DEVICE Loaded load_later_planes(Word y, Loaded loaded = {}) const {
        PIXWELD_UNROLL
        for (int n = 1; n < Format::planes; ++n) load_plane(n, y, loaded.others[n]);
        return loaded;
    }

    PIXWELD_DEVICE void prefetch_row(Word y) const {
        PIXWELD_UNROLL
        for (int n = 0; n < Format::planes; ++n) prefetch(locate(n, y));
    }

    /// Converts the result of `load(y)`.
    PIXWELD_DEVICE Row decode(const Loaded& loaded, Word y) const {
        FrameRun<Format, Pixels> run;
        run.set(0, bytes_of(0, y, loaded.first));
        PIXWELD_UNROLL
        for (int n = 1; n < Format::planes; ++n) run.set(n, bytes_of(n, y, loaded.others[n]));
        Row row;
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Format::channels; ++n)
            row.values[n / Pixels][n % Pixels] = Format::decode(run, n % Pixels, n / Pixels);
        return row;
    }

private:
    PIXWELD_DEVICE const Byte* locate(int plane, Word y) const {
        return planes_[plane].data + (plane > 0 ? y / Format::down : y) * planes_[plane].pitch;
    }

    template <int Size>
    PIXWELD_DEVICE void load_plane(int plane, Word y, UnalignedLoad<Size>& loaded) const {
        if constexpr (Aligned) {
            loaded.bytes.load_whole(locate(plane, y));
        } else if (ends_[plane > 0].has_words) {
            loaded.load(locate(plane, y));
        }
    }

    /// Completes one plane's load. Near an end of the row, this reads the bytes one by one: see RowEndGuard.
    template <int Size>
    PIXWELD_DEVICE Bytes<Size> bytes_of(int plane, Word y, const UnalignedLoad<Size>& loaded) const {
        if constexpr (Aligned) {
            return loaded.bytes;
        } else {
            const RowEndGuard& ends = ends_[plane > 0];
            Bytes<Size> bytes = loaded.shifted();
            if (ends.inset != 0) bytes.load_part(locate(plane, y) - ends.inset, 0, ends.inside<Size>());
            return bytes;
        }
    }

    RowEndGuard ends_[2];  ///< One for the first plane, and one for all others.
    Surface planes_[Format::planes];
};

}  // namespace pixweld::device
