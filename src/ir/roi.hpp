// Computing one rectangle of a result from no more of the input than it needs.
//
// The columns and the rows that it needs are stacked into a smaller image. There is more than one run of them
// where a border wraps around to the far end. The kernel runs on that image as on any other, with its crops
// and resizes told which part they have. What it makes of the seams and of the false edges is wrong, but lies
// outside the rectangle.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/interval_set.hpp"
#include "ir/plan.hpp"

namespace pixweld {

/// A rectangle of the result for an input of the size `whole`.
struct Roi {
    Size whole;
    Interval columns;
    Interval rows;
};

struct RoiPlan {
    Roi window;
    IntervalSet columns;  ///< Of the input.
    IntervalSet rows;
    std::vector<Resample> resamples;  ///< The kernel's, as they act on the stacked image.
    std::int64_t x = 0;               ///< Where the window starts in the result of that image.
    std::int64_t y = 0;
};

/// For a kernel without a packing. Throws a UsageError if the window is empty or beyond the result.
RoiPlan plan_roi(const OpChain& chain, const Roi& window);

/// Gives `kernel` the reshapes of its excerpt.
void narrow_to(const Roi& window, OpChain& chain);

/// Where an image is cut into chunks, across and down. Each rises from 0 to the image's size.
using Cuts = std::array<std::vector<std::int64_t>, 2>;

/// The cuts of the result that follow those of the input, so that a chunk comes mostly from one.
Cuts cuts_after(std::span<const Resample> resamples, Cuts cuts);

}  // namespace pixweld
