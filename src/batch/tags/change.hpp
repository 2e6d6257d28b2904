// What has happened to a page, and the kinds of metadata that follow it by rules of their own.
#pragma once

#include <set>

#include "batch/placement.hpp"
#include "codecs/page.hpp"

namespace pixweld {

struct PageChange {
    const Page& input;
    const Page& output;  ///< Its metadata is still changing.
    const Placement& placement;
    std::vector<int> sources;  ///< For each channel, the one of the input that it comes from, or -1.
    bool keeps_channels;
    bool keeps_values;             ///< Samples are at most rearranged.
    double gain;                   ///< What a change of type multiplies the numbers by.
    bool leaves_pages;             ///< The input has pages that the output has not.
    std::set<std::string>& stale;  ///< The names of what is dropped.

    bool moves() const { return !placement.is_identity(); }
    bool keeps_type() const {
        return input.format.type == output.format.type && input.format.bits == output.format.bits;
    }
    bool keeps_color_model() const {
        return input.rgb == output.rgb && input.format.cmyk == output.format.cmyk;
    }
    bool keeps_samples() const { return keeps_values && keeps_channels && keeps_type() && !moves(); }
};

// Each brings a tag up to date, or returns false if it cannot.
bool follow_description(Tag& tag, const PageChange& change);
bool follow_xmp(Tag& tag, const PageChange& change);
bool follow_gdal_metadata(Tag& tag, const PageChange& change);
bool follow_photoshop(Tag& tag, const PageChange& change);

void follow_exif(Exif& exif, const PageChange& change);

}  // namespace pixweld
