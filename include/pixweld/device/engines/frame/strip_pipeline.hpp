// The work that a warp of the frame or resize engine does on the rows of its strip, between reading and
// writing them.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/sliding_window/stage.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::device {

/// A pointwise chain followed by small filters, none of which may have a wrapped border. If the chain has a
/// look-up table, it is at the start of shared memory. For `Widening` see SlidingWindow; here the job's width
/// counts the formats' pixels.
template <class Before, class AllStages, int Widening = 1>
struct StripPipeline {
    static constexpr int constant_count = padded(Before::constant_count) + AllStages::constant_count;
    static constexpr int shared_count = Before::shared_count;
    static constexpr bool filters = !AllStages::empty;
    static constexpr bool empty = !filters && is_same<Before, Chain<>>;
    static constexpr int radius_y = AllStages::radius_y;

    /// The lanes at each end of a warp that only supply the halo, if each lane holds `pixels` pixels.
    static PIXWELD_CONSTEXPR int halo_lanes(int pixels) {
        return (AllStages::radius_x * Widening + pixels - 1) / pixels;
    }

    /// Every thread of the block must call this first.
    static PIXWELD_DEVICE void prepare([[maybe_unused]] const float* constants) {
        if constexpr (shared_count > 0) {
            Before::prepare(constants, shared_memory<float>());
            __syncthreads();
        }
    }

    /// Applies the pointwise chain, which is the whole pipeline if there are no filters.
    template <class Row>
    static PIXWELD_DEVICE auto apply(const Row& row, const float* constants) {
        return apply_to_row<Before>(row, constants, shared_memory<float>());
    }

    /// One pass down a strip. It must be pushed `steps` rows, and emits the results from row `y` on. Unless
    /// `AsRead`, pushed rows that lie beyond the image may hold anything.
    template <class Row, bool AsRead>
    class Walk {
        using SlidingStages = SlidingStage<decltype(apply_to_row<Before>(Row{}, nullptr, nullptr)), AllStages,
                                           Widening, AsRead>;

    public:
        using Result = typename SlidingStages::Result;

        PIXWELD_DEVICE Walk(const Strip& strip, int y, int rows, const float* constants)
            : steps(rows + 2 * radius_y), strip_(strip), top_(y - radius_y), constants_(constants) {}

        /// The row of the image that must be pushed at `step`.
        PIXWELD_DEVICE int row_at(int step) const {
            if (radius_y == 0) return top_ + step;
            // This is equivalent to `extend`, but takes one instruction.
            if (AllStages::border_y == Border::replicate)
                return larger(smaller(top_ + step, strip_.height - 1), 0);
            return extend(AllStages::border_y, top_ + step, strip_.height);
        }

        template <class Emit>
        PIXWELD_DEVICE void push(const Row& row, int step, const Emit& emit) {
            stages_.push(apply(row, constants_), top_ + step, step, strip_,
                         constants_ + padded(Before::constant_count), emit);
        }

        const int steps;

    private:
        const Strip& strip_;
        int top_;
        const float* constants_;
        SlidingStages stages_;
    };
};

/// The strip of a warp whose first lane is at column `x`.
template <int Pixels>
PIXWELD_DEVICE Strip strip_at(int x, int width, int height, Word* exchange) {
    return {x, width, height, x < 0 || x + warp_size * Pixels > width, exchange};
}

}  // namespace pixweld::device
