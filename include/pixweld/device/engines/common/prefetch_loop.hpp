// Software-pipelined loops, which issue the loads of an iteration several iterations before they are used.
//
// Check the machine code after any change. All loads of such a loop share one scoreboard, so a wait that the
// assembler puts after the next loads have been issued waits for those too.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// Calls consume(decode(load(step), step), step) for each of `steps` (at least one), with `Depth` loads in
/// flight. Moving a pending load to another register would wait for it, so the loop is unrolled `Depth`
/// times.
template <int Depth, class Load, class Decode, class Consume>
PIXWELD_DEVICE void for_each_loaded(int steps, const Load& load, const Decode& decode,
                                    const Consume& consume) {
    decltype(load(0)) queue[Depth] = {};
    PIXWELD_UNROLL
    for (int n = 0; n < Depth; ++n) {
        if (n == 0 || n < steps) queue[n] = load(n);
    }
    int first = 0;
    PIXWELD_NO_UNROLL
    do {
        PIXWELD_UNROLL
        for (int n = 0; n < Depth; ++n) {
            const int step = first + n;
            if (n > 0 && step >= steps) break;
            const auto decoded = decode(queue[n], step);
            if (Depth == 1 && step + 1 < steps) queue[n] = load(step + 1);
            consume(decoded, step);
            if (Depth > 1 && step + Depth < steps) queue[n] = load(step + Depth);
        }
        first += Depth;
    } while (first < steps);
}

/// Calls consume(load(step), step, step % Size) for as many whole batches of `Size` as it takes to cover
/// `steps`. It calls start(step) before each batch, beginning at -Size, and loads one batch beyond the last.
///
/// Waiting for one load waits for all, so unlike `for_each_loaded` this issues a batch's loads together. That
/// costs more register moves, and pays only if there are too few warps to hide the latency.
template <int Size, class Start, class Load, class Consume>
PIXWELD_DEVICE void for_each_in_batches(int steps, const Start& start, const Load& load,
                                        const Consume& consume) {
    struct Batch {
        decltype(load(0)) items[Size];
    };
    Batch next = {};
    // The first iteration only loads. If the first batch were loaded before the loop, every iteration would
    // wait just after issuing the next loads. The branch also keeps the assembler from moving the loads below
    // the sums.
    PIXWELD_NO_UNROLL
    for (int first = -Size; first < steps; first += Size) {
        const Batch batch = next;
        start(first);
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) next.items[n] = load(first + Size + n);
        if (first < 0) continue;
        PIXWELD_UNROLL
        for (int n = 0; n < Size; ++n) consume(batch.items[n], first + n, n);
    }
}

}  // namespace pixweld::device
