// The way of a page's samples from one file to another.
//
//   stored samples -> opening stages -> the steps, from `source` to `target` -> closing stages -> stored
//   samples
//
// Most pages have no stages. Palettes, inks, masks and odd depths stay as they are stored wherever the steps
// and the output allow it, and are otherwise converted here, so that no step or backend knows of them.
#pragma once

#include "codecs/codec.hpp"
#include "core/bounds.hpp"
#include "files/policy/samples/stages.hpp"
#include "steps/effects.hpp"

namespace pixweld {

/// The use of a conversion's result, which decides how its samples are converted.
enum class Purpose {
    file,
    array,   ///< For a program, which expects RGB and knows no inks.
    screen,  ///< The result of the steps is shown, and the closing stages are never run.
};

struct RouteRequest {
    const Pipeline& pipeline;
    const FileOptions& options;
    Container from;
    Container to;
    Purpose purpose;
    bool is_map;      ///< The input is georeferenced, so its codes are data and not shades.
    bool holds_mask;  ///< The output, or a file beside it.
    Findings& findings;
};

struct SampleRoute {
    const Pipeline* pipeline = nullptr;  ///< A variant of the user's, which it lives as long as.
    PixelStages opening;
    PixelStages closing;
    Format stored;  ///< The page's, with the meaning that the options give it.
    Format source;
    Format target;

    bool reads_mask = false;       ///< The opening stages need the page's mask.
    bool converts_colors = false;  ///< A channel of the result is then none of the stored ones.
    bool leaves_inks = false;      ///< CMYK has become sRGB, or something made of that.
    bool applies_gamma = false;    ///< A PNG's own curve has become that of sRGB.
    PipelineEffect effect;         ///< The stages included.
    double gain = 1;               ///< What a change of type or depth multiplies the numbers by.

    /// The numbers of `source` that the result's type has room for. Set only if the source can have others,
    /// and no step changes tones: see clipping_guard.hpp.
    std::optional<Bounds> unclipped;

    /// Says how the result's samples are stored and what they mean. It has no size and no tags.
    Page result;
};

/// Throws an Error if the page does not suit the steps, the options or the output.
SampleRoute route_of(const Page& page, int orientation, const RouteRequest& request);

/// Whether two pages would get the same route.
bool have_same_route(const Page& first, const Page& second);

}  // namespace pixweld
