#include "batch/metadata.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "batch/georeferencing.hpp"
#include "batch/tags/change.hpp"
#include "codecs/descriptions.hpp"
#include "core/formats.hpp"

namespace pixweld {
namespace {

bool stays_true(const Tag& tag, const PageChange& change) {
    const bool same_bands = change.keeps_type() && change.keeps_channels;
    switch (tag.describes) {
        case Tag::Describes::nothing_that_changes: return true;
        case Tag::Describes::color_model: return change.keeps_color_model();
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
    switch (tag.number) {
        case Tag::description: return follow_description(tag, change);
        case Tag::xmp: return follow_xmp(tag, change);
        case Tag::gdal_metadata: return follow_gdal_metadata(tag, change);
        case Tag::photoshop: return follow_photoshop(tag, change);
        case Tag::x_resolution:
        case Tag::y_resolution: return follow_resolution(tag, change.placement);
        case Tag::x_position:
        case Tag::y_position: return change.placement.keeps_corner();
        case Tag::page_number: return !change.leaves_pages;
        case Tag::imagej_sizes:
        case Tag::imagej_metadata: return !change.leaves_pages && stays_true(tag, change);
        default: return stays_true(tag, change);
    }
}

void follow_each(std::vector<Tag>& tags, const PageChange& change, bool (*follow)(Tag&, const PageChange&)) {
    std::vector<Tag> kept;
    for (Tag& tag : tags) {
        if (follow(tag, change)) {
            kept.push_back(std::move(tag));
        } else {
            change.stale.insert(tag.name);
        }
    }
    tags = std::move(kept);
}

bool describes_stack(const Tag& tag) {
    return tag.number == Tag::description &&
           (is_imagej(tag.string()) || is_ome(tag.string()) || is_tifffile(tag.string()));
}

bool alike(const Page& one, const Page& other) {
    return one.size() == other.size() && one.format.type == other.format.type &&
           one.format.channels == other.format.channels;
}

}  // namespace

void inherit_description(std::span<const Page> earlier, const Page& page, Page& output,
                         std::set<std::string>& stale) {
    const auto starts_stack = [](const Page& each) {
        return std::ranges::any_of(each.tags, describes_stack);
    };
    const auto first = std::find_if(earlier.rbegin(), earlier.rend(), starts_stack);
    if (starts_stack(page) || first == earlier.rend()) return;
    const bool has_own = std::ranges::count(page.tags, Tag::description, &Tag::number) > 0;
    for (const Tag& tag : first->tags) {
        if (tag.number == Tag::imagej_sizes || tag.number == Tag::imagej_metadata) stale.insert(tag.name);
        if (!describes_stack(tag)) continue;
        if (alike(*first, page) && !has_own) {
            output.tags.push_back(tag);
        } else if (alike(*first, page) || is_ome(tag.string())) {
            stale.insert(tag.name);
        }
    }
}

void follow_tags(const Page& input, Page& output, const Plan& plan, const Placement& placement,
                 std::set<std::string>& stale, bool leaves_pages) {
    const PageChange change{.input = input,
                            .output = output,
                            .placement = placement,
                            .sources = plan.channel_sources(),
                            .keeps_channels = plan.keeps_channels(),
                            .keeps_values = !plan.effects.changes_values,
                            .gain = white_of(plan.output) / white_of(plan.input),
                            .leaves_pages = leaves_pages,
                            .stale = stale};
    follow_each(output.tags, change, follow_tag);
    for (std::vector<Tag>* list : {&output.png_chunks, &output.jpeg_segments})
        follow_each(*list, change, [](Tag& tag, const PageChange& what) { return stays_true(tag, what); });
    follow_exif(output.exif, change);
    if (change.moves()) follow_georeferencing(output.tags, placement, stale);
}

void follow_pages(std::span<const Page> inputs, std::vector<Page>& outputs, std::set<std::string>& stale) {
    const auto like_first = [&](const Page& page) { return alike(page, inputs.front()); };
    if (std::ranges::all_of(inputs, like_first) || std::ranges::equal(inputs, outputs, alike)) return;
    // OME describes every page, and has followed only the first.
    std::erase_if(outputs.front().tags, [&](const Tag& tag) {
        const bool misleads = tag.number == Tag::description && is_ome(tag.string());
        if (misleads) stale.insert(tag.name);
        return misleads;
    });
}

}  // namespace pixweld
