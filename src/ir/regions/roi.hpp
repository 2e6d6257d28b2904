// Computes a region of interest (ROI), which is one rectangle of a result, from only the input that it needs.
// Dask chunks and the preview's views use it.
//
// The caller copies the needed columns and rows into a smaller, compacted image. They form several intervals
// if a border wraps around to the far edge. The chain then runs on that image as on any other, with its crops
// and resizes adjusted. Its results near the seams and the artificial edges are wrong, but they lie outside
// the rectangle.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/interval_set.hpp"
#include "ir/op_chain.hpp"

namespace pixweld {

/// A rectangle of the result, for an input of the size `whole`.
struct Roi {
    Size whole;
    Interval columns;
    Interval rows;
};

/// Which input a region of interest needs, and how the chain changes to run on only that input.
struct RoiPlan {
    Roi window;
    IntervalSet columns;  ///< The columns and rows of the input that make up the compacted image.
    IntervalSet rows;
    std::vector<Resample> resamples;  ///< The chain's resamples, adjusted to the compacted image.
    std::int64_t x = 0;               ///< Where the rectangle starts in the result of the compacted image.
    std::int64_t y = 0;
};

/// The chain's formats must have no packing. Throws a UsageError if the rectangle is empty or beyond the
/// result.
RoiPlan plan_roi(const OpChain& chain, const Roi& roi);

/// Replaces the resamples of `chain` by those of its RoiPlan.
void restrict_to_roi(const Roi& roi, OpChain& chain);

/// The boundaries between an image's chunks, horizontally and vertically. Each list rises from 0 to the
/// image's size.
using ChunkBoundaries = std::array<std::vector<std::int64_t>, 2>;

/// Maps the chunk boundaries of the input to the result, so that each chunk of the result comes mostly from
/// one of the input.
ChunkBoundaries boundaries_after(std::span<const Resample> resamples, ChunkBoundaries boundaries);

}  // namespace pixweld
