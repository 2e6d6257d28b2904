// The internal interface of Pipeline: its steps, variants, plans and executables. The file layer and the
// front ends use it, but it is not part of the public API.
//
// Every reference that it returns lives as long as the pipeline. All functions are thread-safe.
#pragma once

#include "core/views.hpp"
#include "ir/backend.hpp"
#include "ir/regions/roi.hpp"
#include "pixweld/pipeline.hpp"
#include "steps/step.hpp"

namespace pixweld {

/// The changes to the user's pipeline that one file needs: steps added before or after it, or left out.
struct PipelineVariant {
    int orientation = 1;         ///< A TIFF or EXIF orientation. The steps that undo it come first.
    bool only_geometry = false;  ///< Leaves out the steps that move no pixel.
    std::string appended = {};   ///< The text of steps that come after the user's.

    // If set, a last step composites on this colour, with `clips` as in Builder::flatten.
    std::optional<std::array<double, 3>> background = {};
    bool clips = false;

    std::string prepended = {};  ///< The text of steps that come before the user's.
    bool even_sides = false;     ///< Whether a resize rounds the sides that it derives to even numbers.

    bool operator==(const PipelineVariant&) const = default;
};

struct PipelineAccess {
    /// A pipeline of steps that are already parsed.
    static Pipeline of(std::vector<Step> steps);
    static std::span<const Step> steps(const Pipeline& pipeline);

    /// Like Pipeline::output_format, but keeps the input's type and packing even if a step asks for another
    /// type.
    static Format natural_format(const Pipeline& pipeline, const Format& input);

    /// `pipeline` with those changes.
    static const Pipeline& variant(const Pipeline& pipeline, const PipelineVariant& variant);

    /// The variant with even sides if either format has subsampled chroma, and otherwise `pipeline` itself.
    static const Pipeline& for_formats(const Pipeline& pipeline, const Format& input, const Format& output);

    /// Like `for_formats`, but returns `pipeline` itself if `output` has the size that it gives without even
    /// sides.
    static const Pipeline& for_views(const Pipeline& pipeline, const ConstView& input, const View& output);

    /// The plan for these formats. Throws a UsageError if the steps do not suit them, or the input's `size`.
    /// The size decides whether subsampled chroma is interpolated, and whether a resize needs two passes.
    static const Plan& plan(const Pipeline& pipeline, const Format& input, const Format& output,
                            std::optional<Size> size = {});

    /// A pipeline that computes a region of interest from its compacted input: see ir/regions/roi.hpp. It may
    /// only be run.
    static Pipeline for_roi(const Pipeline& pipeline, const RoiPlan& roi);

    /// The executable for one of the pipeline's own plans.
    static const Executable& executable(const Pipeline& pipeline, const Plan& plan, Backend& backend);

    /// Runs a task without checking it. Its views must have their pitches, and may overlap only if the plan
    /// is pointwise.
    static void run(const Pipeline& pipeline, const Task& task, const RunOptions& options);
};

}  // namespace pixweld
