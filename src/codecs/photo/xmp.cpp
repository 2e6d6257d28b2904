#include "codecs/photo/xmp.hpp"

#include <array>
#include <map>

#include "core/text.hpp"

namespace pixweld::xmp {
namespace {

/// For each known namespace, a part of its URI that all its versions share, and its customary prefix.
constexpr auto xmp_schemas = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ns.adobe.com/tiff/", "tiff"},
    {"ns.adobe.com/exif/", "exif"},
    {"cipa.jp/exif/", "exif"},
    {"ns.adobe.com/xap/1.0/", "xmp"},
    {"ns.adobe.com/xmp/note/", "xmpNote"},
    {"ns.adobe.com/photoshop/", "photoshop"},
    {"ns.adobe.com/camera-raw-settings/", "crs"},
    {"ns.adobe.com/hdr-gain-map/", "hdrgm"},
    {"ns.google.com/photos/1.0/panorama", "GPano"},
    {"ns.google.com/photos/1.0/camera", "GCamera"},
    {"ns.google.com/photos/1.0/container", "Container"},
    {"ns.google.com/photos/1.0/depthmap", "GDepth"},
    {"ns.google.com/photos/1.0/focus", "GFocus"},
    {"ns.google.com/photos/dd/1.0/device", "Device"},
    {"metadataworkinggroup.com/schemas/regions", "mwg-rs"},
    {"ns.microsoft.com/photo/1.2", "MP"},
    {"ns.acdsee.com/regions", "acdsee-rs"},
    {"iptc.org/std/Iptc4xmpExt/", "Iptc4xmpExt"},
    {"drone-dji/", "drone-dji"},
    {"pix4d.com", "Camera"},
    {"micasense.com", "MicaSense"},
});

/// The namespaces that an element declares, chained to those of its ancestors.
class XmpScope {
public:
    XmpScope(pugi::xml_node element, const XmpScope* outer) : outer_(outer) {
        for (const pugi::xml_attribute attribute : element.attributes()) {
            const std::string_view name = attribute.name();
            if (name == "xmlns") uri_by_prefix_[""] = attribute.value();
            if (name.starts_with("xmlns:")) uri_by_prefix_[local_name(name)] = attribute.value();
        }
    }

    /// Careless writers bind a prefix to no proper URI. The prefix itself then decides, as in other readers.
    std::string_view schema_of(std::string_view name) const {
        const std::string_view prefix = has_substring(name, ":") ? name.substr(0, name.find(':')) : "";
        const std::string_view uri = uri_of(prefix).substr(0, 128);
        for (const auto& [uri_part, schema] : xmp_schemas) {
            if (has_substring(uri, uri_part) || (!has_substring(uri, ":") && prefix == schema)) return schema;
        }
        return "";
    }

private:
    std::string_view uri_of(std::string_view prefix) const {
        const auto found = uri_by_prefix_.find(prefix);
        return found != uri_by_prefix_.end() ? found->second
               : outer_ != nullptr           ? outer_->uri_of(prefix)
                                             : "";
    }

    const XmpScope* outer_;
    std::map<std::string_view, std::string_view> uri_by_prefix_;
};

/// Appends to `found` the properties of every rdf:Description at or below `node`, which is `depth` levels
/// down.
void list_properties(pugi::xml_node node, const XmpScope* outer, int depth, std::vector<Property>& found) {
    constexpr int deepest_description = 4;
    const XmpScope scope(node, outer);
    const bool is_description = local_name(node.name()) == "Description";
    for (const pugi::xml_attribute attribute : node.attributes()) {
        const std::string_view name = attribute.name();
        if (is_description && has_substring(name, ":") && !name.starts_with("xml") &&
            local_name(name) != "about")
            found.push_back({{node, attribute}, scope.schema_of(name)});
    }
    for (const pugi::xml_node child : node.children()) {
        if (child.type() != pugi::node_element) continue;
        if (is_description) {
            found.push_back({{child}, XmpScope(child, &scope).schema_of(child.name())});
        } else if (depth < deepest_description) {
            list_properties(child, &scope, depth + 1, found);
        }
    }
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([name](pugi::xml_node child) { return local_name(child.name()) == name; });
}

}  // namespace

std::string_view Value::name() const { return local_name(attribute ? attribute.name() : element.name()); }

void Value::rename(std::string_view new_name) {
    std::string qualified_name = attribute ? attribute.name() : element.name();
    qualified_name.replace(qualified_name.size() - name().size(), std::string::npos, new_name);
    attribute ? attribute.set_name(qualified_name.c_str()) : element.set_name(qualified_name.c_str());
}

std::string_view Value::text() const {
    constexpr std::string_view blanks = " \t\r\n";
    std::string_view all = attribute ? attribute.value() : element.text().get();
    all.remove_prefix(std::min(all.find_first_not_of(blanks), all.size()));
    return all.substr(0, all.find_last_not_of(blanks) + 1);
}

void Value::set_text(const std::string& new_text) {
    attribute ? attribute.set_value(new_text.c_str()) : element.text().set(new_text.c_str());
}

Value Value::field(std::string_view wanted) const {
    if (attribute) return {};
    for (const pugi::xml_node holder : {element, child_named(element, "Description")}) {
        for (const pugi::xml_attribute each : holder.attributes()) {
            const std::string_view qualified_name = each.name();
            if (local_name(qualified_name) == wanted && !qualified_name.starts_with("xmlns"))
                return {holder, each};
        }
        if (const pugi::xml_node child = child_named(holder, wanted)) return {child};
    }
    return {};
}

std::vector<Value> Value::items() const {
    std::vector<Value> found;
    if (attribute) return found;
    for (const pugi::xml_node array : element.children()) {
        for (const pugi::xml_node item : array.children()) {
            if (local_name(item.name()) == "li") found.push_back({item});
        }
    }
    return found;
}

void Value::remove() {
    attribute ? element.remove_attribute(attribute) : element.parent().remove_child(element);
}

Packet::Packet(std::string_view text) {
    // Removing an attribute takes a linear search, so the number of properties is bounded.
    constexpr std::size_t max_properties = 10000;
    if (!parse_xml(text, document_)) return;
    list_properties(document_, nullptr, 0, properties_);
    is_valid_ = properties_.size() <= max_properties;
    if (!is_valid_) properties_.clear();
}

int orientation_in(std::string_view packet) {
    const Packet parsed(packet);
    for (const Property& property : parsed.properties()) {
        if (property.schema != "tiff" || property.name() != "Orientation") continue;
        const int orientation = parse_exactly<int>(property.text()).value_or(1);
        return orientation >= 1 && orientation <= 8 ? orientation : 1;
    }
    return 1;
}

}  // namespace pixweld::xmp
