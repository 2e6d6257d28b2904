// Updates the size, type, channels, physical pixel size and stage positions of one OME Image.
#include "core/formats.hpp"
#include "core/text.hpp"
#include "files/metadata/descriptions/ome.hpp"

namespace pixweld::descriptions::ome {
namespace {

/// OME's type names, in the order of SampleType. OME has no half floats, and Bio-Formats opens them as
/// "float".
constexpr std::array<std::string_view, 9> type_names = {"uint8", "int8",  "uint16", "int16", "uint32",
                                                        "int32", "float", "float",  "double"};

/// The name of the attribute that holds the type. Schemas before 2009 call it PixelType.
const char* type_attribute(pugi::xml_node pixels) {
    return pixels.attribute("PixelType").empty() ? "Type" : "PixelType";
}

/// The length in metres of the unit in the attribute `name`. Programs that omit the unit mean micrometres.
std::optional<double> metres_of_unit(pugi::xml_node node, const std::string& name) {
    constexpr auto units = std::to_array<std::pair<std::string_view, double>>({{"", 1e-6},
                                                                               {"\u00b5m", 1e-6},
                                                                               {"\u03bcm", 1e-6},
                                                                               {"um", 1e-6},
                                                                               {"m", 1},
                                                                               {"cm", 1e-2},
                                                                               {"mm", 1e-3},
                                                                               {"nm", 1e-9},
                                                                               {"pm", 1e-12},
                                                                               {"\u00c5", 1e-10},
                                                                               {"in", 0.0254}});
    for (const auto& [symbol, metres] : units) {
        if (symbol == node.attribute(name.c_str()).value()) return metres;
    }
    return std::nullopt;
}

/// Shifts stage positions by the offset of a crop. A flip or a rotation shows the same field of view, and
/// does not change them.
void update_positions(pugi::xml_node image, pugi::xml_node pixels, const PageChange& change) {
    for (const std::size_t axis : {0, 1}) {
        const double start = start_of_view(change.transform, axis);
        if (std::abs(start) < 1e-6) continue;
        const std::string letter = axis == 0 ? "X" : "Y";
        const std::optional size = number_at(pixels, ("PhysicalSize" + letter).c_str());
        const std::optional size_unit = metres_of_unit(pixels, "PhysicalSize" + letter + "Unit");
        const auto shift = [&](pugi::xml_node node, const std::string& name) {
            const std::optional position = number_at(node, name.c_str());
            const std::optional unit = metres_of_unit(node, name + "Unit");
            if (!position) return;
            if (size && size_unit && unit)
                return set_number(node, name.c_str(), *position + start * *size * (*size_unit / *unit));
            node.remove_attribute(name.c_str());
            node.remove_attribute((name + "Unit").c_str());
            change.findings.drop("stage positions (OME)", Cause::outdated);
        };
        shift(child_named(image, "StageLabel"), letter);
        for (const pugi::xml_node plane : children_named(pixels, "Plane")) shift(plane, "Position" + letter);
    }
}

void update_size(pugi::xml_node pixels, const PixelTransform& transform) {
    set_text(pixels, "SizeX", std::to_string(transform.output.width));
    set_text(pixels, "SizeY", std::to_string(transform.output.height));
    constexpr std::string_view physical = "PhysicalSize";
    for (pugi::xml_attribute attribute : pixels.attributes()) {
        std::string name = attribute.name();
        if (!name.starts_with("PhysicalSizeX") && !name.starts_with("PhysicalSizeY")) continue;
        const std::size_t axis = transform.axis_from(name[physical.size()] == 'X' ? 0 : 1);
        name[physical.size()] = axis == 0 ? 'X' : 'Y';
        attribute.set_name(name.c_str());
        const std::optional size = number_in(attribute.value());
        if (size && span_of_pixel(transform, axis) != 1)
            attribute.set_value(fmt::format("{:.15g}", *size * span_of_pixel(transform, axis)).c_str());
    }
}

void update_type(pugi::xml_node pixels, const PageChange& change) {
    const Format& format = change.output.format;
    const bool was_bilevel = pixels.attribute(type_attribute(pixels)).value() == std::string_view("bit");
    if (!was_bilevel || change.output.maximum != 1)
        set_text(pixels, type_attribute(pixels),
                 std::string(type_names.at(static_cast<std::size_t>(format.type))));
}

/// Rearranges the Channel elements of one plane, for files that have one element per sample. A channel that
/// is mixed from several gets a new element without a name.
void update_sample_channels(std::span<const pugi::xml_node> channels, const PageChange& change) {
    pugi::xml_node pixels = channels.front().parent();
    std::vector<bool> is_used(channels.size());
    for (std::size_t n = 0; n < change.sources.size(); ++n) {
        const auto source = static_cast<std::size_t>(change.sources[n]);
        const bool is_copy = source < channels.size();
        pugi::xml_node channel = is_copy
                                     ? pixels.insert_copy_before(channels[source], channels.front())
                                     : pixels.insert_child_before(channels.front().name(), channels.front());
        if (!is_copy || is_used[source])
            set_text(channel, "ID", fmt::format("{}:{}", channels.front().attribute("ID").value(), n));
        if (is_copy) is_used[source] = true;
        if (channel.attribute("SamplesPerPixel").as_int() != 1)
            set_text(channel, "SamplesPerPixel", std::to_string(change.sources.size()));
    }
    for (const pugi::xml_node channel : channels) remove_node(channel);
}

/// Updates SizeC and the Channel elements if the steps change the channels of a page.
void update_samples(pugi::xml_node pixels, const PageChange& change) {
    const int before = change.input.format.channels;
    const int after = change.output.format.channels;
    if (change.keeps_channels && before == after) return;
    const std::int64_t planes = plane_counts(pixels, before)[1];
    set_text(pixels, "SizeC", std::to_string(planes * after));
    pixels.attribute("Interleaved").set_value(after > 1 && !change.output.storage.planar);

    std::vector channels = children_named(pixels, "Channel");
    if (before > 1 && std::ssize(channels) == planes * before && std::ssize(change.sources) == after) {
        for (std::size_t first = 0; first < channels.size(); first += before)
            update_sample_channels(std::span(channels).subspan(first, before), change);
        return;
    }
    if (channels.empty() && after > 1) {
        channels = {pixels.prepend_child(name_beside(pixels, "Channel").c_str())};
        const std::string_view id = pixels.attribute("ID").value();
        set_text(channels.front(), "ID", fmt::format("Channel:{}:0", id.substr(id.find(':') + 1)));
    }
    for (const pugi::xml_node channel : channels) set_text(channel, "SamplesPerPixel", std::to_string(after));
}

}  // namespace

std::optional<Page> page_described_by(pugi::xml_node pixels) {
    const std::string name = lower_case(pixels.attribute(type_attribute(pixels)).value());
    const auto type = std::ranges::find(type_names, name);
    Page page{pixels.attribute("SizeX").as_int(), pixels.attribute("SizeY").as_int()};
    if (page.width <= 0 || page.height <= 0 || (type == type_names.end() && name != "bit"))
        return std::nullopt;
    page.format.type = name == "bit"     ? SampleType::u8
                       : name == "float" ? SampleType::f32
                                         : static_cast<SampleType>(type - type_names.begin());
    page.format.channels = child_named(pixels, "Channel").attribute("SamplesPerPixel").as_int(1);
    return page;
}

void update_pixels(pugi::xml_node image, const PageChange& change) {
    pugi::xml_node pixels = child_named(image, "Pixels");
    update_positions(image, pixels, change);
    update_size(pixels, change.transform);
    update_type(pixels, change);
    update_samples(pixels, change);
    remove_outdated_values(image, change);
}

void remove_outdated_values(pugi::xml_node image, const PageChange& change) {
    pugi::xml_node pixels = child_named(image, "Pixels");
    // A missing SignificantBits means that all bits of the type are significant.
    const std::optional page = page_described_by(pixels);
    const bool uses_all =
        page && number_at(pixels, "SignificantBits") == static_cast<double>(8 * size_of(page->format.type));
    if (!(change.keeps_type() && change.keeps_levels()) && !uses_all)
        pixels.remove_attribute("SignificantBits");
    // Schemas before 2009 store display ranges in DisplayOptions.
    if (!change.keeps_levels()) remove_node(child_named(image, "DisplayOptions"));
    if (change.keeps_samples()) return;
    remove_node(child_named(image, "Thumbnail"));
    for (const pugi::xml_node plane : children_named(pixels, "Plane"))
        remove_node(child_named(plane, "HashSHA1"));
}

}  // namespace pixweld::descriptions::ome
