// Computes one rectangle of a pipeline's result, the region of interest, from only the input that it needs.
// The pixels are the same as in the whole result. Several threads may use a RoiPipeline at once.
#pragma once

#include "runtime/pipeline_access.hpp"

namespace pixweld {

class RoiPipeline {
public:
    /// Both formats must be interleaved and unpacked. Throws a UsageError if the steps do not suit the input.
    RoiPipeline(const Pipeline& pipeline, const Format& input, const Format& output, const Roi& window);

    /// The columns and rows of the input that are needed. A wrapping border can make them several intervals.
    const IntervalSet& columns() const { return roi_.columns; }
    const IntervalSet& rows() const { return roi_.rows; }
    Size input_size() const { return {columns().size(), rows().size()}; }

    /// The size of the image that `run` writes. It contains the region, and is larger if the steps have a
    /// halo.
    Size output_size() const { return plan_->chain.size_after(input_size()); }
    const Format& output_format() const { return plan_->output; }

    /// Where the region lies in that image.
    Interval region_columns() const { return {roi_.x, roi_.x + roi_.window.columns.size()}; }
    Interval region_rows() const { return {roi_.y, roi_.y + roi_.window.rows.size()}; }

    /// The plan that `run` executes, for estimating its time.
    const Plan& plan() const { return *plan_; }

    /// Whether the samples are first narrowed on the host, so that a copy of the input on a GPU is of no use.
    bool needs_host_input() const { return plan_->converts_on_host(); }

    /// A rough estimate of the memory for `run`: the output or a far larger intermediate image, and the
    /// tables of resize weights.
    double bytes() const;

    /// `input` holds exactly the `columns` and `rows` of the whole input, with the gaps between them removed.
    void run(const ConstView& input, const View& output, const RunOptions& options) const {
        pipeline_.run(input, output, options);
    }

private:
    RoiPlan roi_;
    Pipeline pipeline_;
    const Plan* plan_;  ///< Owned by `pipeline_`.
};

}  // namespace pixweld
