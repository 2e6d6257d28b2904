#include "batch/metadata.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "batch/tags/descriptions.hpp"
#include "batch/tags/map_tags.hpp"
#include "batch/tags/photographs.hpp"
#include "core/formats.hpp"

namespace pixweld {
namespace {

bool stays_true(const Tag& tag, const PageChange& change) {
    const bool same_bands = change.keeps_type() && change.keeps_channels;
    switch (tag.describes) {
        case Tag::Describes::nothing_that_changes: return true;
        case Tag::Describes::color_model: return change.keeps_color_model();
        case Tag::Describes::colorimetry: return change.keeps_colorimetry();
        case Tag::Describes::levels: return change.keeps_levels();
        case Tag::Describes::units: return change.keeps_units();
        case Tag::Describes::framing: return change.placement.only_scales();
        case Tag::Describes::layout: return same_bands && !change.moves() && !change.leaves_pages;
        case Tag::Describes::bands: return same_bands;
        case Tag::Describes::values: return change.keeps_samples();
        case Tag::Describes::places: return !change.moves();
        case Tag::Describes::stored_samples: break;
    }
    return false;
}

/// What the image shows keeps its size in the world.
bool follow_resolution(Tag& tag, const Placement& placement) {
    const std::size_t axis = placement.axis_from(tag.number - Tag::x_resolution);
    const double resolution = tag.numbers<float>()[0] / std::abs(placement.axes.at(axis).step);
    tag.number = Tag::x_resolution + static_cast<std::uint32_t>(axis);
    tag.set_numbers(
        std::vector{static_cast<float>(std::min<double>(resolution, std::numeric_limits<float>::max()))});
    return true;
}

bool follow_tag(Tag& tag, const PageChange& change) {
    if (is_description(tag) || is_map_tag(tag)) return true;
    switch (tag.number) {
        case Tag::xmp: return follow_xmp(tag, change);
        case Tag::photoshop: return follow_photoshop(tag, change);
        case Tag::x_resolution:
        case Tag::y_resolution: return follow_resolution(tag, change.placement);
        case Tag::x_position:
        case Tag::y_position: return change.placement.keeps_corner();
        case Tag::page_number: return !change.leaves_pages;
        default: return stays_true(tag, change);
    }
}

void follow_each(std::vector<Tag>& tags, const PageChange& change, bool (*follow)(Tag&, const PageChange&)) {
    std::vector<Tag> kept;
    for (Tag& tag : tags) {
        if (follow(tag, change)) {
            kept.push_back(std::move(tag));
        } else {
            change.findings.drop(tag.name, Cause::outdated, tag.role);
        }
    }
    tags = std::move(kept);
}

}  // namespace

void follow_tags(Page& output, const PageChange& change) {
    follow_each(output.tags, change, follow_tag);
    for (std::vector<Tag>* list : {&output.png_chunks, &output.jpeg_segments})
        follow_each(*list, change, [](Tag& tag, const PageChange& what) { return stays_true(tag, what); });
    follow_exif(output.exif, change);
}

}  // namespace pixweld
