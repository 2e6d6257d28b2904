// A kernel with area primitives as a chain of stages, with a stream before each and one after the last.
#pragma once

#include <cstddef>
#include <deque>

#include "cpu/pointwise/pointwise_kernel.hpp"
#include "cpu/stencil/stage.hpp"
#include "ir/plan.hpp"

namespace pixweld::cpu {

/// Leaves the kernel's `copies` to its user.
struct StencilChain {
    StencilChain(const OpChain& chain, const Routines& routines);

    std::deque<Stage> stages;
    std::deque<PointwiseKernel> streams;
    int widening;
    Footprint footprint;

    std::size_t ring_rows = 0;    ///< Of all stages together.
    std::size_t column_size = 0;  ///< Bytes of those rows and the stages' own, for each column.
    double cost = 0;              ///< Of a pixel of the image, as OpChain::cost.
    double repeated_rows = 0;     ///< What a band computes beyond itself, as so many rows of the whole chain.
};

/// Where a chain from `begin` must end for its rings to have few rows, or no more than one window's. That is
/// at the next reshape or at `limit`, if not before.
std::size_t short_chain_end(const OpChain& chain, std::size_t begin, std::size_t limit);

/// `kernel` in such pieces, each of which reads what the one before it writes. None if the whole is one.
std::deque<StencilChain> short_chains(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
