#include "runtime/facade/roi_pipeline.hpp"

#include <algorithm>
#include <utility>

namespace pixweld {
namespace {

/// A resize's table of weights takes about this for each position along an axis, at the axis's longer size.
constexpr double resize_table_bytes_per_position = 64;

}  // namespace

RoiPipeline::RoiPipeline(const Pipeline& pipeline, const Format& input, const Format& output,
                         const Roi& window)
    : roi_(plan_roi(PipelineAccess::plan(pipeline, input, output, window.whole).chain, window)),
      pipeline_(PipelineAccess::for_roi(pipeline, roi_)),
      plan_(&PipelineAccess::plan(pipeline_, input, output, input_size())) {}

double RoiPipeline::bytes() const {
    const OpChain& chain = plan_->chain;
    Size size = input_size();
    // Alpha and nodata add channels, but no more than in a batch. So intermediate images of up to four
    // times as many samples as the input are not counted.
    const double uncounted_samples = 4 * area_of(size) * chain.source_channels;
    double largest_intermediate_bytes = 0;
    double table_bytes = 0;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        if (const Resample* resample = chain.resample_at(n)) {
            const Size before = std::exchange(size, resample->size_after(size));
            table_bytes +=
                resize_table_bytes_per_position * static_cast<double>(std::max(before.width, size.width) +
                                                                      std::max(before.height, size.height));
        }
        const double samples = area_of(size) * chain.operations[n].channels;
        if (samples > uncounted_samples)
            largest_intermediate_bytes = std::max(largest_intermediate_bytes, sizeof(float) * samples);
    }
    return table_bytes + std::max(largest_intermediate_bytes,
                                  area_of(size) * static_cast<double>(plan_->output.pixel_size()));
}

}  // namespace pixweld
