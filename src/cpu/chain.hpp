// A kernel with area primitives as a chain of stages, with a stream before each and one after the last.
#pragma once

#include <cstddef>
#include <deque>

#include "cpu/stage.hpp"
#include "cpu/stream.hpp"
#include "plan/plan.hpp"

namespace pixweld::cpu {

/// Leaves the kernel's `copies` to its user.
struct Chain {
    Chain(const Kernel& kernel, const Routines& routines);

    /// As Footprint::input_for, along the other axis.
    BandInput columns_for(Interval columns, std::int64_t width) const {
        return Footprint{0, footprint.columns, wraps_columns}.input_for(columns, width);
    }

    std::deque<Stage> stages;
    std::deque<Stream> streams;
    int widening;
    Footprint footprint;
    bool wraps_columns = false;

    std::size_t ring_rows = 0;    ///< Of all stages together.
    std::size_t column_size = 0;  ///< Bytes of those rows and the stages' own, for each column.
    double cost = 0;              ///< Of a pixel of the image, as Kernel::cost.
    double repeated_rows = 0;     ///< What a band computes beyond itself, as so many rows of the whole chain.
};

/// Where a chain from `begin` must end for its rings to have few rows, or no more than one window's. That is
/// at the next reshape or at `limit`, if not before.
std::size_t short_chain_end(const Kernel& kernel, std::size_t begin, std::size_t limit);

/// `kernel` in such pieces, each of which reads what the one before it writes. None if the whole is one.
std::deque<Chain> short_chains(const Kernel& kernel, const Routines& routines);

}  // namespace pixweld::cpu
