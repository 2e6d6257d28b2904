// What the library's own parts may ask of a Pipeline.
#pragma once

#include "core/views.hpp"
#include "pipeline/step.hpp"
#include "pixweld/pipeline.hpp"
#include "plan/backend.hpp"
#include "plan/excerpt.hpp"

namespace pixweld {

struct PipelineAccess {
    static Pipeline of(std::vector<Step> steps);
    static std::span<const Step> steps(const Pipeline& pipeline);

    /// The steps after those that set a picture upright, whose `orientation` is as TIFF and EXIF number them.
    /// Lives as long as `pipeline`.
    static const Pipeline& upright(const Pipeline& pipeline, int orientation);

    /// Lives as long as the pipeline. Throws a UsageError if the steps do not suit the formats, or the `size`
    /// of the input. Only a few extreme sizes have plans of their own.
    static const Plan& plan(const Pipeline& pipeline, const Format& input, const Format& output,
                            std::optional<Size> size = {});

    /// One that is only to be run, on the stacked input of an excerpt of one of the pipeline's plans.
    static Pipeline for_excerpt(const Pipeline& pipeline, const Excerpt& excerpt);

    /// For one of the pipeline's own plans, and as long-lived.
    static const Executable& executable(const Pipeline& pipeline, const Plan& plan, Backend& backend);

    /// Runs a task whose views have their pitches, do not overlap unless the plan is pointwise, and need no
    /// checks.
    static void run(const Pipeline& pipeline, const Task& task, const RunOptions& options);
};

}  // namespace pixweld
