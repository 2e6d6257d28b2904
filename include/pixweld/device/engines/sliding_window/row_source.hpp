// How a lane of the sliding-window engine reads its run from consecutive rows. Both readers request each row
// well before it is used, and `take` must be called once for each row, in order.
#pragma once

#include "pixweld/device/formats/bytes.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/device/window.hpp"

namespace pixweld::device {

/// Steps down one column of the source. Rows beyond the image map to those that the border repeats.
template <Border Edge>
class RowCursor {
public:
    PIXWELD_DEVICE RowCursor(const StencilJob& job, Byte* in_top_row, int y)
        : job_(job), top_(in_top_row), y_(y), address_(located()) {}

    PIXWELD_DEVICE Byte* next() {
        Byte* const address = address_;
        if (Word(y_++) < Word(job_.height - 1)) {
            address_ += job_.source.pitch;
        } else if constexpr (Edge != Border::replicate && Edge != Border::constant) {
            address_ = located();
        }
        return address;
    }

    /// Prefetches the row that is `rows` below the next one.
    PIXWELD_DEVICE void prefetch_row(int rows) const {
        if (y_ + rows < job_.height && y_ >= 0) prefetch(address_ + rows * job_.source.pitch);
    }

private:
    PIXWELD_DEVICE Byte* located() const {
        return top_ + Word(extend(Edge, y_, job_.height)) * job_.source.pitch;
    }

    const StencilJob& job_;
    Byte* top_;
    int y_;
    Byte* address_;
};

/// The reader for aligned runs. It copies them asynchronously into a ring of `Ahead` slots in shared memory,
/// which needs no registers.
template <class Run, Border Edge, int Ahead>
class QueuedRows {
public:
    PIXWELD_DEVICE QueuedRows(const StencilJob& job, int x, int y, int count, Word* shared)
        : cursor_(job, Run::locate(job.source, x, 0), y),
          slots_(shared + threadIdx.x * words),
          rows_left_(count) {
        PIXWELD_UNROLL
        for (int slot = 0; slot < Ahead - 1; ++slot) request_row(slot);
    }

    PIXWELD_DEVICE Run take(Word step) {
        request_row((step + Ahead - 1) % Ahead);
        wait_for_async_copies<Ahead - 1>();
        Run run;
        run.bytes.load_shared(reinterpret_cast<const Byte*>(slot_at(step % Ahead)));
        return run;
    }

private:
    static constexpr int words = Run::Storage::word_count;
    static constexpr int piece = Run::Storage::alignment / 4;  ///< The words of one asynchronous copy.

    PIXWELD_DEVICE Word* slot_at(Word slot) const { return slots_ + slot * warp_size * words; }

    PIXWELD_DEVICE void request_row(Word slot) {
        const Byte* source = cursor_.next();
        if (rows_left_-- > 0) {
            PIXWELD_UNROLL
            for (int first = 0; first < words; first += piece)
                start_async_copy<piece>(source + 4 * first, slot_at(slot) + first);
        }
        commit_async_copies();
    }

    RowCursor<Edge> cursor_;
    Word* slots_;
    int rows_left_;
};

/// The reader that loads into registers. It holds the next run, and prefetches later ones into the cache.
/// Runs may have any address, unless `Whole` promises that all are complete and aligned. With `Wraps`, a run
/// that reaches the end of its row continues at the start.
template <class Run, Border Edge, int Ahead, bool Whole, bool Wraps>
class LoadedRows {
public:
    PIXWELD_DEVICE LoadedRows(const StencilJob& job, int x, int width, int y, int count)
        : ends_(ends_of(x, width)),
          rows_(job, Run::locate(job.source, x, 0) + ends_.inset, y),
          x_(x),
          width_(width),
          count_(count) {
        load();
        PIXWELD_NO_UNROLL
        for (int n = 0; n < Ahead - 1; ++n) rows_.prefetch_row(n);
    }

    PIXWELD_DEVICE Run take(int step) {
        Run run = {Whole ? next_.bytes : next_.shifted()};
        if (ends_.inset != 0) {
            Byte* const own = address_ - ends_.inset;
            Wraps ? run.load_wrapped({own - Offset{x_} * pixel_size, 0}, x_, 0, width_)
                  : run.bytes.load_part(own, 0, ends_.inside<sizeof(Run)>());
        }
        if (step + Ahead < count_) rows_.prefetch_row(Ahead - 1);
        if (step + 1 < count_) load();
        return run;
    }

private:
    static constexpr int pixel_size = sizeof(Run) / Run::pixels;

    static PIXWELD_DEVICE RowEndGuard ends_of(Offset x, Offset width) {
        RowEndGuard ends;
        if constexpr (!Whole) ends.find<sizeof(Run)>(x * pixel_size, width * pixel_size);
        return ends;
    }

    PIXWELD_DEVICE void load() {
        address_ = rows_.next();
        if constexpr (Whole) {
            next_.bytes.load_aligned(address_);
        } else if (ends_.has_words) {
            next_.load(address_);
        }
    }

    RowEndGuard ends_;
    RowCursor<Edge> rows_;
    int x_;
    int width_;
    int count_;
    Byte* address_;
    UnalignedLoad<sizeof(Run)> next_ = {};
};

}  // namespace pixweld::device
