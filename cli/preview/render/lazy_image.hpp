// The result of a pipeline, which is computed only for the regions that are viewed.
#pragma once

#include <memory>

#include "preview/device_runner.hpp"
#include "runtime/facade/roi_pipeline.hpp"

namespace pixweld::cli {

struct LazyImage {
    std::shared_ptr<const ResidentImage> input;
    Pipeline pipeline;
    Format format;                           ///< The result's format.
    std::vector<std::string> messages = {};  ///< The warnings and notes that `run` would print.
    std::string device = {};  ///< If `input` already is the result, the device that computed it.

    Size size() const { return pipeline.output_size(size_of(input->on_host())); }

    /// The pipeline that computes just this rectangle of the result.
    RoiPipeline roi(Interval columns, Interval rows) const {
        const ConstView whole = input->on_host();
        return {pipeline, whole.format, format, {size_of(whole), columns, rows}};
    }

    /// Runs `region`, which came from `roi`, and returns its pixels. They point into `buffer`, which is
    /// replaced if it is too small or in the wrong kind of memory.
    ConstView compute(const RoiPipeline& region, const RunOptions& options,
                      std::optional<Image>& buffer) const;
};

Estimate estimate_of(const RoiPipeline& region, int threads);

}  // namespace pixweld::cli
