#include "codecs/sidecars/gdal_items.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "codecs/sidecars/gdal_xml.hpp"

namespace pixweld {
namespace {

// GDAL escapes an item's value twice in the tag.

std::string escaped_once(const std::string& value) {
    pugi::xml_document document;
    pugi::xml_node text = document.append_child(pugi::node_pcdata);
    text.set_value(value.c_str());
    return xml_text(text);
}

std::string unescaped_once(const std::string& value) {
    if (!has_substring(value, "&") || has_substring(value, "<")) return value;
    pugi::xml_document document;
    document.load_buffer(value.data(), value.size(), pugi::parse_fragment | pugi::parse_escapes,
                         pugi::encoding_utf8);
    return document.child_value();
}

/// The key that identifies an item within a list.
auto identity_of_item(const GdalItem& item) {
    const bool is_named = item.role.empty() || item.role == "element";
    return std::tuple(item.band, item.role, lower_case(item.domain), is_named ? lower_case(item.name) : "");
}

}  // namespace

GdalItem band_property(int band, std::string_view role, std::string value) {
    return {role == "rat" ? "DEFAULT_RASTER_ATTRIBUTE_TABLE" : upper_case(role), std::move(value), band,
            std::string(role)};
}

const GdalItem* find_property(const GdalItems& items, int band, std::string_view role) {
    const auto found = std::ranges::find_if(
        items, [&](const GdalItem& item) { return item.band == band && item.role == role; });
    return found == items.end() ? nullptr : &*found;
}

const GdalItem* find_item(const GdalItems& items, std::string_view name, std::string_view domain) {
    const auto found = std::ranges::find_if(items, [&](const GdalItem& item) {
        return item.band == GdalItem::whole_image && item.domain == domain && upper_case(item.name) == name;
    });
    return found == items.end() ? nullptr : &*found;
}

GdalItems overlay_items(GdalItems lower, const GdalItems& upper) {
    std::set<decltype(identity_of_item({}))> stated;
    for (const GdalItem& item : upper) {
        stated.insert(identity_of_item(item));
        // A scale and an offset are replaced as a pair.
        if (item.role != "scale" && item.role != "offset") continue;
        for (const char* role : {"scale", "offset"})
            stated.insert(identity_of_item(band_property(item.band, role, "")));
    }
    std::erase_if(lower, [&](const GdalItem& item) { return stated.contains(identity_of_item(item)); });
    lower.insert(lower.end(), upper.begin(), upper.end());
    return lower;
}

std::optional<GdalItems> parse_gdal_items(std::string_view xml) {
    pugi::xml_document document;
    const pugi::xml_node root = parse_gdal_xml(xml, "GDALMetadata", document);
    if (!root) return std::nullopt;
    GdalItems items;
    for (const pugi::xml_node& node : root.children()) {
        if (node.type() != pugi::node_element) continue;
        if (!has_name(node, "Item")) {
            items.push_back(
                {.name = node.name(), .value = xml_text(node), .role = "element", .is_markup = true});
            continue;
        }
        const std::string markup = inner_markup(node);
        items.push_back(
            {node.attribute("name").value(), markup.empty() ? unescaped_once(node.text().get()) : markup,
             std::max(node.attribute("sample").as_int(GdalItem::whole_image), GdalItem::whole_image),
             lower_case(node.attribute("role").value()), node.attribute("domain").value(), !markup.empty()});
    }
    return items;
}

std::string gdal_items_text(const GdalItems& items) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("GDALMetadata");
    for (const GdalItem& item : items) {
        if (item.role == "element" && item.is_markup) {
            append_markup(root, item.value);
            continue;
        }
        pugi::xml_node node = root.append_child("Item");
        node.append_attribute("name") = item.name.c_str();
        if (item.band != GdalItem::whole_image) node.append_attribute("sample") = item.band;
        if (!item.role.empty()) node.append_attribute("role") = item.role.c_str();
        if (!item.domain.empty()) node.append_attribute("domain") = item.domain.c_str();
        if (item.is_markup) {
            append_markup(node, item.value);
        } else {
            node.text() = escaped_once(item.value).c_str();
        }
    }
    return xml_text(root);
}

GdalItems gdal_items_in(const std::vector<Tag>& tags) {
    const auto tag = std::ranges::find(tags, Tag::gdal_metadata, &Tag::number);
    return tag == tags.end() ? GdalItems() : parse_gdal_items(tag->string()).value_or(GdalItems());
}

void set_gdal_items(std::vector<Tag>& tags, const GdalItems& items) {
    std::erase_if(tags, [](const Tag& tag) { return tag.number == Tag::gdal_metadata; });
    if (items.empty()) return;
    tags.push_back({.number = Tag::gdal_metadata, .type = Tag::text, .name = "GDAL metadata items"});
    tags.back().set_string(gdal_items_text(items));
}

}  // namespace pixweld
