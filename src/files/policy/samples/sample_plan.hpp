// Plans how the samples of one page are converted on their way from the input file to the output file:
//
//   stored samples -> input converters -> `source` -> pipeline -> `target` -> output converters -> stored
//
// Most pages need no converters. Palettes, CMYK, masks and unusual bit depths stay as they are stored if the
// steps and the output allow it. Otherwise they are converted here, so that no step or backend needs to know
// about them.
#pragma once

#include "codecs/codec.hpp"
#include "core/bounds.hpp"
#include "files/policy/samples/converters.hpp"
#include "steps/effects.hpp"

namespace pixweld {

/// What the result of a FilePlan is for, which affects how its samples are converted.
enum class Purpose {
    file,
    array,   ///< The result is an in-memory array, whose user expects RGB and not CMYK.
    screen,  ///< The pipeline's result is displayed, so the output converters never run.
};

/// Everything besides the page itself that a SamplePlan depends on.
struct SamplePlanRequest {
    const Pipeline& pipeline;
    const FileOptions& options;
    Container from;  ///< The input's container.
    Container to;    ///< The output's container.
    Purpose purpose;
    bool is_georeferenced;  ///< The input is georeferenced, so its stored values are data and not shades of
                            ///< grey.
    bool holds_mask;        ///< The output, or a sidecar of it, can hold a mask.
    Findings& findings;
};

struct SamplePlan {
    const Pipeline* pipeline = nullptr;  ///< A variant of the user's pipeline, which owns it.
    PixelConverters input_converters;
    PixelConverters output_converters;
    Format stored;  ///< The page's stored format, with the options for alpha, nodata and YUV applied.
    Format source;  ///< The pipeline's input.
    Format target;  ///< The pipeline's output.

    bool reads_mask = false;        ///< The input converters need the page's mask.
    bool converts_colors = false;   ///< If set, no channel of the result corresponds to a stored channel.
    bool cmyk_becomes_rgb = false;  ///< The input is CMYK, but the result is sRGB or derived from sRGB.
    bool applies_gamma = false;     ///< A PNG's own gamma curve is converted to that of sRGB.
    PipelineEffect effect;          ///< The combined effect of the steps and the converters.
    double gain = 1;                ///< The factor by which a change of type or depth multiplies the values.

    /// The range of `source` values that the result's type can hold. It is set only if the source can have
    /// values outside it and no step changes tones: see clipping_guard.hpp.
    std::optional<Bounds> unclipped;

    /// Describes how the result's samples are stored and what they mean. Its size and tags are not filled in.
    Page result;
};

/// Plans the conversions for `page`. Throws an Error if the page does not suit the steps, the options or the
/// output.
SamplePlan plan_samples(const Page& page, int orientation, const SamplePlanRequest& request);

/// Whether `plan_samples` would give both pages the same plan.
bool can_share_sample_plan(const Page& first, const Page& second);

}  // namespace pixweld
