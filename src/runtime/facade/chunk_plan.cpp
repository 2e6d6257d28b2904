#include "runtime/facade/chunk_plan.hpp"

#include <fmt/format.h>

#include "core/packings.hpp"
#include "ir/regions/roi.hpp"
#include "pixweld/error.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"

namespace pixweld {

ChunkPlan::ChunkPlan(const Pipeline& pipeline, Size size, const Format& input, const Format& result)
    : pipeline_(pipeline), size_(size), plan_(&PipelineAccess::plan(pipeline_, input, result, size)) {
    for (const Packing* packing : {input.packing, result.packing}) {
        if (packing != nullptr)
            throw UsageError(fmt::format("a frame of {} cannot be cut into chunks", packing->name));
    }
}

const std::vector<std::string>& ChunkPlan::warnings() const { return plan_->effects.warnings; }

ChunkGrid ChunkPlan::result_grid(const ChunkGrid& input) const {
    const auto [columns, rows] =
        boundaries_after(resamples_of(PipelineAccess::steps(pipeline_)), {input.columns, input.rows});
    return {rows, columns};
}

ChunkInput ChunkPlan::input_ranges(Interval rows, Interval columns) const {
    const RoiPlan roi = plan_roi(plan_->chain, {size_, columns, rows});
    return {{roi.rows.parts().begin(), roi.rows.parts().end()},
            {roi.columns.parts().begin(), roi.columns.parts().end()}};
}

ChunkPipeline ChunkPlan::chunk_pipeline(Interval rows, Interval columns) const {
    const RoiPlan roi = plan_roi(plan_->chain, {size_, columns, rows});
    return {PipelineAccess::for_roi(pipeline_, roi), roi.y, roi.x};
}

}  // namespace pixweld
