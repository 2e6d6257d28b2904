#include "codecs/sidecars/aux_xml.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "codecs/sidecars/gdal_xml.hpp"
#include "codecs/sidecars/numbers.hpp"

namespace pixweld {
namespace {

/// An element inside <PAMRasterBand>, and the GdalItem::role that it corresponds to.
struct BandElement {
    const char* name;
    std::string_view role;
};

constexpr std::array<BandElement, 7> band_elements = {{{"Description", "description"},
                                                       {"NoDataValue", "nodata"},
                                                       {"UnitType", "unittype"},
                                                       {"Offset", "offset"},
                                                       {"Scale", "scale"},
                                                       {"ColorInterp", "colorinterp"},
                                                       {"GDALRasterAttributeTable", "rat"}}};

constexpr const char* axis_mapping_attribute = "dataAxisToSRSAxisMapping";

/// GDAL prints 15 digits, and adds the bytes of the number where those are too few.
std::string exact_nodata(const pugi::xml_node& node) {
    const std::string_view hex = node.attribute("le_hex_equiv").value();
    std::array<std::uint8_t, sizeof(double)> bytes{};
    if (hex.size() == 2 * bytes.size()) {
        for (std::size_t n = 0; n < bytes.size(); ++n)
            std::from_chars(&hex[2 * n], &hex[2 * n] + 2, bytes.at(n), 16);
        return fmt::format("{}", std::bit_cast<double>(bytes));
    }
    std::string text = node.text().get();
    std::ranges::replace(text, ',', '.');
    const std::optional number = leading_number(text);
    return number ? fmt::format("{}", *number) : text;
}

void read_metadata_element(const pugi::xml_node& node, int band, GdalItems& items) {
    const std::string domain = node.attribute("domain").value();
    const std::string format = lower_case(node.attribute("format").value());
    if (format == "xml" || format == "json") {
        items.push_back({"doc", format == "xml" ? inner_markup(node) : node.text().get(), band, "", domain});
        return;
    }
    for (const pugi::xml_node& item : node.children()) {
        if (has_name(item, "MDI"))
            items.push_back({item.attribute("key").value(), item.text().get(), band, "", domain});
    }
}

void read_item_element(const pugi::xml_node& node, int band, GdalItems& items) {
    if (node.type() != pugi::node_element) return;
    if (has_name(node, "Metadata")) return read_metadata_element(node, band, items);
    const auto known = std::ranges::find_if(
        band_elements, [&](const BandElement& element) { return has_name(node, element.name); });
    if (band == GdalItem::whole_image || known == band_elements.end()) {
        items.push_back({node.name(), xml_text(node), band, "element", "", /*is_markup=*/true});
    } else if (known->role == "rat") {
        items.emplace_back(band_property(band, known->role, xml_text(node))).is_markup = true;
    } else {
        items.push_back(band_property(band, known->role,
                                      known->role == "nodata" ? exact_nodata(node) : node.text().get()));
    }
}

Crs crs_of_element(const pugi::xml_node& node, const char* definition) {
    return {definition, node.attribute(axis_mapping_attribute).value(),
            node.attribute("coordinateEpoch").value()};
}

void read_control_points(const pugi::xml_node& list, AuxXml& aux) {
    aux.points_crs = crs_of_element(list, list.attribute("Projection").value());
    for (const pugi::xml_node& node : list.children("GCP")) {
        const auto number = [&](const char* name) {
            return leading_number(node.attribute(name).value()).value_or(0);
        };
        aux.points.push_back({{number("Pixel"), number("Line")},
                              {number("X"), number("Y"), number(node.attribute("Z") ? "Z" : "GCPZ")},
                              node.attribute("Id").value(),
                              node.attribute("Info").value()});
    }
}

void write_crs_attributes(pugi::xml_node node, const Crs& crs) {
    if (!crs.axis_mapping.empty()) node.append_attribute(axis_mapping_attribute) = crs.axis_mapping.c_str();
    if (!crs.epoch.empty()) node.append_attribute("coordinateEpoch") = crs.epoch.c_str();
}

void write_control_points(pugi::xml_node list, const AuxXml& aux) {
    list.append_attribute("Projection") = aux.points_crs.definition.c_str();
    write_crs_attributes(list, aux.points_crs);
    for (const ControlPoint& point : aux.points) {
        pugi::xml_node node = list.append_child("GCP");
        node.append_attribute("Id") = point.id.c_str();
        if (!point.info.empty()) node.append_attribute("Info") = point.info.c_str();
        for (const auto& [name, number] :
             {std::pair("Pixel", point.position[0]), std::pair("Line", point.position[1]),
              std::pair("X", point.ground[0]), std::pair("Y", point.ground[1]),
              std::pair("Z", point.ground[2])})
            node.append_attribute(name) = fmt::format("{}", number).c_str();
    }
}

/// Writes items grouped by band and by domain.
class AuxItemWriter {
public:
    explicit AuxItemWriter(pugi::xml_node root) : parents_{{GdalItem::whole_image, root}} {}

    void write(const GdalItem& item) {
        const auto known = std::ranges::find(band_elements, item.role, &BandElement::role);
        if (item.is_markup) {
            append_markup(parent_of(item), item.value);
        } else if (known != band_elements.end() && item.band != GdalItem::whole_image) {
            parent_of(item).append_child(known->name).text() = item.value.c_str();
        } else if (item.domain.starts_with("xml:") && item.name == "doc") {
            append_markup(new_list(item, "xml"), item.value);
        } else if (item.domain.starts_with("json:") && item.name == "doc") {
            new_list(item, "json").text() = item.value.c_str();
        } else {
            pugi::xml_node& list = lists_[{item.band, item.domain}];
            if (!list) list = new_list(item, nullptr);
            pugi::xml_node node = list.append_child("MDI");
            node.append_attribute("key") = item.name.c_str();
            node.text() = item.value.c_str();
        }
    }

private:
    pugi::xml_node parent_of(const GdalItem& item) {
        pugi::xml_node& parent = parents_[item.band];
        if (!parent) {
            parent = parents_[GdalItem::whole_image].append_child("PAMRasterBand");
            parent.append_attribute("band") = item.band + 1LL;
        }
        return parent;
    }

    pugi::xml_node new_list(const GdalItem& item, const char* format) {
        pugi::xml_node list = parent_of(item).append_child("Metadata");
        if (!item.domain.empty()) list.append_attribute("domain") = item.domain.c_str();
        if (format != nullptr) list.append_attribute("format") = format;
        return list;
    }

    std::map<int, pugi::xml_node> parents_;
    std::map<std::pair<int, std::string>, pugi::xml_node> lists_;
};

}  // namespace

std::optional<AuxXml> parse_aux_xml(std::string_view xml) {
    pugi::xml_document document;
    const pugi::xml_node root = parse_gdal_xml(xml, "PAMDataset", document);
    if (!root) return std::nullopt;
    AuxXml aux;
    for (const pugi::xml_node& node : root.children()) {
        if (has_name(node, "SRS")) {
            aux.crs = crs_of_element(node, node.text().get());
        } else if (has_name(node, "GeoTransform")) {
            const std::vector terms = leading_numbers(node.text().get());
            if (terms.size() != aux.transform.emplace().size()) return std::nullopt;
            std::ranges::copy(terms, aux.transform->begin());
        } else if (has_name(node, "GCPList")) {
            read_control_points(node, aux);
        } else if (has_name(node, "PAMRasterBand")) {
            const int band = node.attribute("band").as_int();
            if (band < 1) continue;
            for (const pugi::xml_node& child : node.children()) read_item_element(child, band - 1, aux.items);
        } else {
            read_item_element(node, GdalItem::whole_image, aux.items);
        }
    }
    return aux;
}

std::string aux_xml_text(const AuxXml& aux) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("PAMDataset");
    if (!aux.crs.definition.empty()) {
        pugi::xml_node node = root.append_child("SRS");
        write_crs_attributes(node, aux.crs);
        node.text() = aux.crs.definition.c_str();
    }
    if (aux.transform)
        root.append_child("GeoTransform").text() = fmt::format("{}", fmt::join(*aux.transform, ", ")).c_str();
    if (!aux.points.empty()) write_control_points(root.append_child("GCPList"), aux);
    AuxItemWriter writer(root);
    for (const GdalItem& item : aux.items) writer.write(item);
    // Indenting would take memory in the square of the nesting depth, which a hostile file controls.
    std::string text = "<PAMDataset>\n";
    for (const pugi::xml_node& node : root.children()) text += "  " + xml_text(node) + "\n";
    return text + "</PAMDataset>\n";
}

}  // namespace pixweld
