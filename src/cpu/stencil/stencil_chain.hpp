// A chain of stencils and pointwise operations, prepared for the sliding-window engine. The stencils become
// stages, with a pointwise engine before each stage and one after the last. Threads may share the result.
#pragma once

#include <cstddef>
#include <deque>

#include "cpu/pointwise/pointwise_engine.hpp"
#include "cpu/stencil/stage.hpp"
#include "ir/plan.hpp"

namespace pixweld::cpu {

/// The chain must not resample. Its `copied_channels` are not applied: the caller restores those channels.
struct StencilChain {
    StencilChain(OpChain whole, const Routines& routines);

    OpChain chain;
    std::deque<Stage> stages;
    std::deque<PointwiseEngine> pointwise;  ///< Element n runs before stage n.
    int widening;
    Footprint footprint;

    std::size_t ring_rows = 0;    ///< The rows in the ring buffers of all stages together.
    std::size_t column_size = 0;  ///< Bytes of ring buffers and workspace for each column of a strip.
    double cost = 0;              ///< Instructions for each pixel of the image, as in OpChain::cost.
    double repeated_rows = 0;     ///< The work that a band spends on its halo, in rows of the whole chain.
};

/// The end of the longest sequence of operations from `begin` whose ring buffers together have few rows. It
/// includes at least its first stencil, and stops at the next resample or at `limit` at the latest.
std::size_t short_chain_end(const OpChain& chain, std::size_t begin, std::size_t limit);

/// Splits `chain` into such "short chains", each of which reads the result of the one before. Returns none if
/// the whole chain is short enough.
std::deque<StencilChain> short_chains(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
