// One rectangle of what a pipeline makes, from no more of the input than it needs.
#pragma once

#include "preview/engine.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld::cli {

class Part {
public:
    /// Between plain formats. Throws a UsageError if the steps do not suit the input.
    Part(const Pipeline& pipeline, const Format& input, const Format& output, const Roi& window);

    /// What it needs of the input.
    const IntervalSet& columns() const { return roi_.columns; }
    const IntervalSet& rows() const { return roi_.rows; }

    Estimate estimate(int threads) const;

    /// Roughly: its result or a far larger image on the way there, and its tables.
    double bytes() const;

    /// `needed` holds just the input's `columns` and `rows`. Steps without a window need no more than the
    /// rectangle itself for a `result`.
    void run(const ConstView& needed, const View& result, const RunOptions& options) const {
        pipeline_.run(needed, result, options);
    }

    /// Gives the rectangle, which lies in `buffer`. That is replaced if it will not do.
    ConstView run(const Resident& input, const RunOptions& options, std::optional<Image>& buffer) const;

private:
    Size needed_size() const { return {columns().size(), rows().size()}; }

    RoiPlan roi_;
    Pipeline pipeline_;
    const Plan* plan_;
};

}  // namespace pixweld::cli
