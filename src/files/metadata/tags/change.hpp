// What has happened to a page. Every rule for metadata decides from this alone.
#pragma once

#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "files/metadata/pixel_transform.hpp"
#include "steps/value_effect.hpp"

namespace pixweld {

struct PageChange {
    const Page& input;   ///< As stored: a palette's indices, or CMYK's inks.
    const Page& output;  ///< Its metadata is still changing.
    PixelTransform placement;
    std::vector<int> sources;  ///< For each channel, the one of the input that it comes from, or -1.
    bool keeps_channels;
    ValueEffect values;   ///< Of the steps, and of any conversion of the samples apart from `gain`.
    bool keeps_encoding;  ///< False if the steps end on another transfer curve, or in YUV.
    double gain;          ///< What a change of type multiplies the numbers by.
    bool leaves_pages;    ///< The input has pages that the output has not.
    Findings& findings;

    bool moves() const { return !placement.is_identity(); }
    bool keeps_type() const {
        return input.format.type == output.format.type && input.format.bits == output.format.bits &&
               gain == 1;
    }
    bool keeps_color_model() const {
        const auto shows_rgb = [](const Page& page) { return page.rgb || page.palette != nullptr; };
        return shows_rgb(input) == shows_rgb(output) && input.format.cmyk == output.format.cmyk;
    }

    /// Whether samples are at most rearranged.
    bool keeps_values() const { return values == ValueEffect::copies && keeps_type(); }
    bool keeps_samples() const { return keeps_values() && keeps_channels && !moves(); }
    /// Whether a black level or a display range stays true.
    bool keeps_levels() const { return values <= ValueEffect::keeps && gain == 1; }
    /// Whether a scale, an offset and a unit stay true.
    bool keeps_units() const { return values <= ValueEffect::shifts && gain == 1; }
    /// Whether a colour profile, gAMA or cICP stays true.
    bool keeps_colorimetry() const { return keeps_encoding && keeps_color_model(); }
};

}  // namespace pixweld
