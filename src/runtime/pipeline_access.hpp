// What the library's own parts may ask of a Pipeline.
#pragma once

#include "core/views.hpp"
#include "pipeline/step.hpp"
#include "pixweld/pipeline.hpp"
#include "plan/backend.hpp"
#include "plan/excerpt.hpp"

namespace pixweld {

/// The changes to the user's pipeline that one file needs: steps added before or after it, or left out.
struct PipelineVariant {
    int orientation = 1;  ///< Steps that set such a picture upright come first. TIFF and EXIF number it.
    bool only_geometry = false;  ///< Leaves out the steps that move no pixel.
    std::string appended = {};   ///< The text of steps that come after the user's.

    // If set, the last step composites on this colour: see Builder::flatten.
    std::optional<std::array<double, 3>> background = {};
    bool clips = false;

    bool operator==(const PipelineVariant&) const = default;
};

struct PipelineAccess {
    static Pipeline of(std::vector<Step> steps);
    static std::span<const Step> steps(const Pipeline& pipeline);

    /// Lives as long as `pipeline`.
    static const Pipeline& variant(const Pipeline& pipeline, const PipelineVariant& variant);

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
