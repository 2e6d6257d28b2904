// Combines the effects that steps declare into that of a whole pipeline. The rules for metadata use it to
// decide what stays true.
#pragma once

#include <span>

#include "pixweld/image.hpp"
#include "steps/step.hpp"

namespace pixweld {

struct PipelineEffect {
    ValueEffect values = ValueEffect::copies;
    bool picks_channels = false;
    bool has_tones = false;  ///< Whether a tone step comes before any step that picks channels.
    /// Whether every change of the transfer curve, or to YUV, is undone by a later step.
    bool keeps_encoding = true;

    /// Whether the steps at most move whole pixels.
    bool only_moves_pixels() const { return values == ValueEffect::copies && !picks_channels; }
};

/// A step that does not suit the image counts as one that remaps it. Lowering reports that error later.
PipelineEffect effect_of(std::span<const Step> steps, const Format& input, Size size);

}  // namespace pixweld
