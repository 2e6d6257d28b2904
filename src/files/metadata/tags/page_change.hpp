// Summarises what processing does to a page. Every metadata rule decides from this summary alone, without
// looking at the steps. The pages and the findings must outlive it.
#pragma once

#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "files/metadata/pixel_transform.hpp"
#include "steps/value_effect.hpp"

namespace pixweld {

struct PageChange {
    const Page& input;   ///< As stored, so its samples may be palette indices or CMYK.
    const Page& output;  ///< Its metadata is still being updated.
    PixelTransform transform;
    std::vector<int> sources;  ///< For each output channel, the input channel that it comes from, or -1.
    bool keeps_channels;       ///< The output has the input's channels, in the same order.
    ValueEffect values;        ///< The effect of the steps and of any sample conversion, apart from `gain`.
    /// False if the result has a different transfer curve, or the steps convert it to YUV.
    bool keeps_encoding;
    double gain;       ///< The factor by which a change of type multiplies the values.
    bool drops_pages;  ///< Some pages of the input are not in the output.
    Findings& findings;

    /// Whether the image is cropped, resized, flipped or rotated.
    bool moves() const { return !transform.is_identity(); }
    bool keeps_type() const {
        return input.format.type == output.format.type && input.format.bits == output.format.bits &&
               gain == 1;
    }
    bool keeps_color_model() const {
        const auto shows_rgb = [](const Page& page) { return page.rgb || page.palette != nullptr; };
        return shows_rgb(input) == shows_rgb(output) && input.format.cmyk == output.format.cmyk;
    }

    /// Whether samples are at most rearranged, and keep their exact values.
    bool keeps_values() const { return values == ValueEffect::copies && keeps_type(); }
    /// Whether the result is identical to the input, sample for sample.
    bool keeps_samples() const { return keeps_values() && keeps_channels && !moves(); }
    /// Whether a black level or a display range stays valid.
    bool keeps_levels() const { return values <= ValueEffect::keeps && gain == 1; }
    /// Whether a scale, an offset and a unit stay valid.
    bool keeps_units() const { return values <= ValueEffect::shifts && gain == 1; }
    /// Whether a colour profile, a gAMA chunk or a cICP chunk stays valid.
    bool keeps_colorimetry() const { return keeps_encoding && keeps_color_model(); }
};

}  // namespace pixweld
