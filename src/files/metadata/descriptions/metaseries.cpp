// Updates MetaMorph's XML, which describes a plane with elements such as <prop id="pixel-size-x" type="int"
// value="512"/>.
#include <map>

#include "files/metadata/descriptions/documents.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions {
namespace {

class Properties {
public:
    explicit Properties(pugi::xml_node root) {
        for (const pugi::xml_node group : {root, root.child("PlaneInfo"), root.child("SetInfo")}) {
            for (const pugi::xml_node property : group.children("prop"))
                by_id_.emplace(property.attribute("id").value(), property);
        }
    }

    /// The property with this ID, or a null node, on which all changes are ignored.
    pugi::xml_node operator[](const std::string& id) const {
        const auto found = by_id_.find(id);
        return found == by_id_.end() ? pugi::xml_node() : found->second;
    }

    std::optional<double> number(const std::string& id) const { return number_at((*this)[id], "value"); }
    void set(const std::string& id, double value) const { set_number((*this)[id], "value", value); }

    void remove_starting_with(std::string_view start) {
        std::erase_if(by_id_, [&](const auto& property) {
            if (property.first.starts_with(start)) remove_node(property.second);
            return property.first.starts_with(start);
        });
    }

private:
    std::map<std::string, pugi::xml_node> by_id_;
};

void update_plane_geometry(const Properties& properties, const PixelTransform& transform) {
    properties.set("pixel-size-x", static_cast<double>(transform.output.width));
    properties.set("pixel-size-y", static_cast<double>(transform.output.height));
    const std::array<std::string, 2> ids = {"spatial-calibration-x", "spatial-calibration-y"};
    const std::array sizes = {properties.number(ids[0]), properties.number(ids[1])};
    for (const std::size_t axis : {0, 1}) {
        if (const std::optional size = sizes.at(transform.axes.at(axis).source))
            properties.set(ids.at(axis), *size * span_of_pixel(transform, axis));
    }
}

void update_plane_values(Properties& properties, const PageChange& change) {
    if (change.input.format.pixel_size() != change.output.format.pixel_size())
        properties.set("bits-per-pixel", static_cast<double>(8 * change.output.format.pixel_size()));
    if (change.values > ValueEffect::keeps) {
        // With autoscaling on, MetaMorph computes a new display range itself.
        for (const std::string_view start : {"scale-m", "threshold-"}) properties.remove_starting_with(start);
        set_text(properties["autoscale-state"], "value", "on");
    }
    for (const char* const id : {"scale-min", "scale-max", "threshold-low", "threshold-high"}) {
        const std::optional level = properties.number(id);
        const bool is_integer = properties[id].attribute("type").value() == std::string_view("int");
        if (level) properties.set(id, is_integer ? std::round(*level * change.gain) : *level * change.gain);
    }
    if (change.keeps_units()) return;
    if (*properties["gray-calibration-values"].attribute("value").value() != '\0')
        change.findings.drop("calibration of values (MetaMorph)", Cause::requested);
    properties.remove_starting_with("gray-calibration-");
}

}  // namespace

std::optional<std::string> update_metaseries(std::string_view text, const PageChange& change) {
    if (change.keeps_samples() && !change.drops_pages) return std::string(text);
    pugi::xml_document document;
    if (!parse_description(text, document)) return std::nullopt;
    Properties properties(document.document_element());
    update_plane_geometry(properties, change.transform);
    update_plane_values(properties, change);
    if (change.drops_pages) properties.set("number-of-planes", 1);
    return xml_text(document);
}

}  // namespace pixweld::descriptions
