// Loops that ask for what a step needs some steps before it.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// Calls consume(decode(load(step), step), step) for each of one or more `steps`, with `Depth` loads under
/// way at a time. Moving one from register to register would wait for it, so the loop is unrolled that often.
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

/// Calls consume(load(step), step, step % Size) for as many whole batches of `Size` as cover the `steps`, and
/// start(step) before each, from -Size on. It loads one batch more. A wait for one load is a wait for all, so
/// unlike for_each_loaded it makes them together. That takes more moves, and pays only where there are too
/// few warps to hide the wait behind.
template <int Size, class Start, class Load, class Consume>
PIXWELD_DEVICE void for_each_in_batches(int steps, const Start& start, const Load& load,
                                        const Consume& consume) {
    struct Batch {
        decltype(load(0)) items[Size];
    };
    Batch next = {};
    // The first turn only loads. A batch that came from before the loop would be awaited in every turn, after
    // the next has been asked for. The branch also keeps the assembler from moving the loads below the sums.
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
