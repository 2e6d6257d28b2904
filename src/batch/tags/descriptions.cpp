// The descriptions of OME, ImageJ and tifffile, which tell their readers how to take the pages.
#include <fmt/format.h>

#include <charconv>

#include "batch/tags/descriptions.hpp"
#include "batch/tags/markup.hpp"
#include "codecs/descriptions.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

using Description = std::optional<std::string>;
using Sides = std::vector<std::int64_t>;

/// What stands between the next `opening` and `closing` after `key`. Empty if there is no such thing.
std::string_view enclosed_after(std::string_view text, std::string_view key, std::string_view opening,
                                std::string_view closing) {
    const std::size_t at = text.find(key);
    if (at == std::string_view::npos) return {};
    text.remove_prefix(at + key.size());
    const std::size_t start = text.find_first_not_of(' ');
    if (start == std::string_view::npos || !mentions(opening, text.substr(start, 1))) return {};
    const std::size_t end = text.find_first_of(closing, start + 1);
    return end == std::string_view::npos ? std::string_view() : text.substr(start + 1, end - start - 1);
}

/// `part` is a view of `text`.
std::string with_part(std::string_view text, std::string_view part, std::string_view replacement) {
    return std::string(text).replace(static_cast<std::size_t>(part.data() - text.data()), part.size(),
                                     replacement);
}

Sides sides_in(std::string_view list) {
    Sides sides;
    const char* const end = list.data() + list.size();
    for (const char* next = list.data(); next != end;)
        next = is_digit(*next) ? std::from_chars(next, end, sides.emplace_back()).ptr : next + 1;
    return sides;
}

/// A page's own sides, which end tifffile's list of them, and their letters.
struct PageSides {
    Sides sides;
    std::string axes;

    PageSides(Size size, int channels, bool planar) : sides{size.height, size.width}, axes("YX") {
        if (channels == 0) return;
        sides.insert(planar ? sides.begin() : sides.end(), channels);
        axes.insert(planar ? 0 : axes.size(), "S");
    }

    bool end(const Sides& shape) const {
        return shape.size() >= sides.size() && std::equal(sides.rbegin(), sides.rend(), shape.rbegin());
    }
};

Description follow_shape(std::string text, bool converted, const PageChange& change) {
    // Every page of the output has a directory.
    constexpr std::string_view truncated = "\"truncated\": true";
    if (const std::size_t at = text.find(truncated); at != std::string::npos)
        text.replace(at, truncated.size(), "\"truncated\": false");

    const int before = change.input.format.channels;
    const int after = change.output.format.channels;
    const Placement& placement = change.placement;
    if (!converted && before == after && placement.input == placement.output && !change.leaves_pages)
        return text;

    const std::string_view list =
        enclosed_after(text, text.starts_with('{') ? "\"shape\":" : "shape=", "[(", "])");
    Sides shape = sides_in(list);
    PageSides old(placement.input, before, change.input.storage.planar);
    if (!old.end(shape) && (before == 1 || converted)) old = {placement.input, 0, false};
    if (!old.end(shape)) return std::nullopt;
    const bool has_channels = after > 1 || (before == 1 && old.sides.size() == 3);
    const PageSides now(placement.output, has_channels ? after : 0, change.output.storage.planar);

    const std::size_t rank = shape.size();
    const std::size_t leading = change.leaves_pages ? 0 : rank - old.sides.size();
    shape.resize(leading);
    shape.insert(shape.end(), now.sides.begin(), now.sides.end());
    text = with_part(text, list, fmt::format("{}", fmt::join(shape, ", ")));
    const std::string_view axes = enclosed_after(text, "\"axes\":", "\"", "\"");
    if (axes.size() != rank) return text;
    const std::string own(old.axes == now.axes ? axes.substr(rank - old.sides.size()) : now.axes);
    return with_part(text, axes, std::string(axes.substr(0, leading)) + own);
}

/// It has a line `key=value` for each fact. The size of a pixel is in the resolution.
Description follow_imagej(std::string_view text, bool converted, const PageChange& change) {
    const bool has_channels = mentions(text, "\nchannels=");
    const bool was_palette = converted && change.input.rgb;
    if (has_channels && (was_palette || change.input.format.channels != change.output.format.channels))
        return std::nullopt;
    std::string result;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        text.remove_prefix(line.size());
        const std::string_view key = line.substr(0, line.find('='));
        const auto is = [key](std::initializer_list<std::string_view> keys) {
            return std::ranges::count(keys, key) > 0;
        };
        std::optional<double> value = number_in(line.substr(std::min(key.size() + 1, line.size())));

        if (change.leaves_pages &&
            is({"images", "channels", "slices", "frames", "hyperstack", "mode", "loop"}))
            continue;
        // The range on the screen is that of the stored samples, and of the first channel.
        if (is({"min", "max"}) && (converted || (change.leaves_pages && has_channels))) continue;
        // They turn the numbers into physical values.
        const bool calibrates =
            is({"cf", "vunit", "zeroclip"}) || (key.size() == 2 && key[0] == 'c' && is_digit(key[1]));
        const bool places = is({"xorigin", "yorigin"}) && change.moves();
        if ((calibrates && (converted || change.gain != 1)) ||
            (places && !(value && change.placement.is_upright()))) {
            change.findings.drop(places ? "ImageJ's origin" : "ImageJ's calibration of values",
                                 Cause::outdated);
        } else if (places) {
            result += fmt::format("{}={}\n", key,
                                  change.placement.axes.at(key[0] == 'x' ? 0 : 1).to_result(*value));
        } else if (is({"min", "max"}) && value && change.gain != 1) {
            result += fmt::format("{}={}\n", key, *value * change.gain);
        } else {
            result += line;
        }
    }
    return result;
}

bool follow_ome_pixels(XmlElement& pixels, const PageChange& change) {
    constexpr std::array types = {"uint8", "int8", "uint16", "int16", "uint32",
                                  "int32", "",     "float",  "double"};
    const Placement& placement = change.placement;
    // Another image of the file may have another size, of which nothing is known here.
    if (change.moves() &&
        (number_in(pixels.attribute("SizeX")) != static_cast<double>(placement.input.width) ||
         number_in(pixels.attribute("SizeY")) != static_cast<double>(placement.input.height)))
        return false;
    pixels.edit_attributes([&](XmlAttribute& attribute) {
        auto& [name, value] = attribute;
        if (name == "SignificantBits") return change.keeps_type();
        if (!change.keeps_type() && (name == "Type" || name == "PixelType"))
            value = types.at(static_cast<std::size_t>(change.output.format.type));
        if (!change.moves()) return true;
        if (name == "SizeX") value = std::to_string(placement.output.width);
        if (name == "SizeY") value = std::to_string(placement.output.height);
        constexpr std::string_view physical = "PhysicalSize";
        if (name.starts_with("PhysicalSizeX") || name.starts_with("PhysicalSizeY")) {
            const std::size_t axis = placement.axis_from(name[physical.size()] == 'X' ? 0 : 1);
            name[physical.size()] = axis == 0 ? 'X' : 'Y';
            if (const std::optional size = number_in(value))
                value = fmt::format("{}", *size * std::abs(placement.axes.at(axis).step));
        }
        return true;
    });
    return change.keeps_type() || change.output.format.type != SampleType::f16;
}

Description follow_ome(std::string_view text, const PageChange& change) {
    if (change.leaves_pages || !change.keeps_channels) return std::nullopt;
    if (change.keeps_type() && !change.moves()) return std::string(text);
    bool followed = true;
    const Description result = edit_xml(text, [&](XmlElement& element) {
        const std::string_view name = std::string_view(element.name).substr(element.name.find(':') + 1);
        if (name == "Pixels") followed = followed && follow_ome_pixels(element, change);
        if (name == "Plane" && !change.placement.only_scales()) {
            element.edit_attributes([&](const XmlAttribute& attribute) {
                const bool places =
                    attribute.name.starts_with("PositionX") || attribute.name.starts_with("PositionY");
                if (places) change.findings.drop("OME's positions", Cause::outdated);
                return !places;
            });
        }
        const bool is_region = (name == "ROI" || name == "ROIRef") && change.moves();
        if (is_region) change.findings.drop("OME's regions", Cause::outdated);
        return !is_region;
    });
    return followed ? result : std::nullopt;
}

/// As the descriptions of slide scanners do.
bool states_old_size(std::string_view text, const Placement& placement) {
    const auto [width, height] = placement.input;
    return placement.input != placement.output && (mentions(text, fmt::format("{}x{}", width, height)) ||
                                                   mentions(text, fmt::format("{} x {}", width, height)));
}

bool follow_description(Tag& tag, const PageChange& change) {
    const std::string_view text = tag.string();
    const bool converted = tag.describes == Tag::Describes::stored_samples;
    Description result;
    if (is_imagej(text)) {
        result = follow_imagej(text, converted, change);
    } else if (is_ome(text)) {
        if (!converted) result = follow_ome(text, change);
    } else if (is_tifffile(text)) {
        result = follow_shape(std::string(text), converted, change);
    } else {
        return !states_old_size(text, change.placement);
    }
    if (result) tag.set_string(*result);
    return result.has_value();
}

bool describes_stack(const Tag& tag) {
    return tag.number == Tag::description &&
           (is_imagej(tag.string()) || is_ome(tag.string()) || is_tifffile(tag.string()));
}

bool alike(const Page& one, const Page& other) {
    return one.size() == other.size() && one.format.type == other.format.type &&
           one.format.channels == other.format.channels;
}

void inherit_description(std::span<const Page> earlier, const Page& page, Page& output, Findings& findings) {
    const auto starts_stack = [](const Page& each) {
        return std::ranges::any_of(each.tags, describes_stack);
    };
    const auto first = std::find_if(earlier.rbegin(), earlier.rend(), starts_stack);
    if (starts_stack(page) || first == earlier.rend()) return;
    const bool has_own = std::ranges::count(page.tags, Tag::description, &Tag::number) > 0;
    for (const Tag& tag : first->tags) {
        if (tag.number == Tag::imagej_sizes || tag.number == Tag::imagej_metadata)
            findings.drop(tag.name, Cause::outdated);
        if (!describes_stack(tag)) continue;
        if (alike(*first, page) && !has_own) {
            output.tags.push_back(tag);
        } else if (alike(*first, page) || is_ome(tag.string())) {
            findings.drop(tag.name, Cause::outdated);
        }
    }
}

void follow_pages(std::span<const Page> inputs, std::span<Page> outputs, Findings& findings) {
    const auto like_first = [&](const Page& page) { return alike(page, inputs.front()); };
    if (std::ranges::all_of(inputs, like_first) || std::ranges::equal(inputs, outputs, alike)) return;
    // OME describes every page, and has followed only the first.
    std::erase_if(outputs.front().tags, [&](const Tag& tag) {
        const bool misleads = tag.number == Tag::description && is_ome(tag.string());
        if (misleads) findings.drop(tag.name, Cause::outdated);
        return misleads;
    });
}

}  // namespace

void follow_descriptions(std::span<const Page> stored, std::span<const PageChange> changes,
                         std::span<Page> outputs, const Destination& /*destination*/) {
    const PageChange& first = changes.front();
    const auto skipped = static_cast<std::size_t>(&first.input - stored.data());
    inherit_description(stored.first(skipped), first.input, outputs.front(), first.findings);
    for (std::size_t n = 0; n < outputs.size(); ++n) {
        const PageChange& change = changes[n];
        std::vector<Tag> kept;
        for (Tag& tag : outputs[n].tags) {
            const bool same_bands = !change.leaves_pages && change.keeps_type() && change.keeps_channels;
            const bool stays = tag.describes == Tag::Describes::bands ||
                               (tag.describes == Tag::Describes::layout && !change.moves());
            if (!is_description(tag) ||
                (tag.number == Tag::description ? follow_description(tag, change) : same_bands && stays)) {
                kept.push_back(std::move(tag));
            } else {
                change.findings.drop(tag.name, Cause::outdated);
            }
        }
        outputs[n].tags = std::move(kept);
    }
    follow_pages(stored.subspan(skipped, outputs.size()), outputs, first.findings);
}

}  // namespace pixweld
