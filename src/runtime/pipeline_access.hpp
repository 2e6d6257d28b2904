// What the library's own parts may ask of a Pipeline.
#pragma once

#include "core/views.hpp"
#include "ir/backend.hpp"
#include "ir/roi.hpp"
#include "pixweld/pipeline.hpp"
#include "steps/step.hpp"

namespace pixweld {

/// The changes to the user's pipeline that one file needs: steps added before or after it, or left out.
struct PipelineVariant {
    int orientation = 1;  ///< Steps that set such a picture upright come first. TIFF and EXIF number it.
    bool only_geometry = false;  ///< Leaves out the steps that move no pixel.
    std::string appended = {};   ///< The text of steps that come after the user's.

    // If set, the last step composites on this colour: see Builder::flatten.
    std::optional<std::array<double, 3>> background = {};
    bool clips = false;

    std::string prepended = {};  ///< The text of steps that come before the user's.
    bool even_sides = false;     ///< The sides that a resize derives are rounded to even numbers.

    bool operator==(const PipelineVariant&) const = default;
};

struct PipelineAccess {
    static Pipeline of(std::vector<Step> steps);
    static std::span<const Step> steps(const Pipeline& pipeline);

    /// As `output_format`, but in the input's type and packing even where a step asks for another type.
    static Format natural_format(const Pipeline& pipeline, const Format& input);

    /// Lives as long as `pipeline`.
    static const Pipeline& variant(const Pipeline& pipeline, const PipelineVariant& variant);

    /// The pipeline whose sizes suit the formats: one with even sides if either has subsampled chroma. Lives
    /// as long as `pipeline`.
    static const Pipeline& for_formats(const Pipeline& pipeline, const Format& input, const Format& output);

    /// The same, unless the caller has sized `output` without regard to the formats.
    static const Pipeline& for_views(const Pipeline& pipeline, const ConstView& input, const View& output);

    /// Lives as long as the pipeline. Throws a UsageError if the steps do not suit the formats, or the `size`
    /// of the input. The size decides whether subsampled chroma is filtered, and a few extreme sizes have
    /// plans of their own.
    static const Plan& plan(const Pipeline& pipeline, const Format& input, const Format& output,
                            std::optional<Size> size = {});

    /// One that is only to be run, on the stacked input of an excerpt of one of the pipeline's plans.
    static Pipeline for_roi(const Pipeline& pipeline, const RoiPlan& roi);

    /// For one of the pipeline's own plans, and as long-lived.
    static const Executable& executable(const Pipeline& pipeline, const Plan& plan, Backend& backend);

    /// Runs a task whose views have their pitches, do not overlap unless the plan is pointwise, and need no
    /// checks.
    static void run(const Pipeline& pipeline, const Task& task, const RunOptions& options);
};

}  // namespace pixweld
