// What the descriptions in XML share: bounded parsing, and numbers in attributes.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <vector>

#include "codecs/xml.hpp"
#include "files/metadata/tags/written_numbers.hpp"

namespace pixweld::descriptions {

/// Returns false if `text` is not well formed, or is nested so deeply that removing an element, which
/// recurses, could overflow the stack.
inline bool parse_description(std::string_view text, pugi::xml_document& document) {
    struct DepthCheck : pugi::xml_tree_walker {
        bool for_each(pugi::xml_node& /*node*/) override { return depth() < 200; }
    } check;
    if (!parse_xml(text, document) || !document.traverse(check)) return false;
    // The document is written as UTF-8, whatever it was read as.
    pugi::xml_attribute encoding = document.first_child().attribute("encoding");
    if (document.first_child().type() == pugi::node_declaration) encoding.set_value("UTF-8");
    return true;
}

/// The children of this name in any namespace, as a list that removing them does not disturb.
inline std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> children;
    for (const pugi::xml_node child : parent) {
        if (local_name(child.name()) == name) children.push_back(child);
    }
    return children;
}

/// A null node if there is none.
inline pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

inline void remove_node(pugi::xml_node node) { node.parent().remove_child(node); }

/// The name for a new element in the namespace of `relative`.
inline std::string name_beside(pugi::xml_node relative, std::string_view name) {
    const std::string_view full = relative.name();
    return std::string(full.substr(0, full.size() - local_name(full).size())).append(name);
}

inline std::optional<double> number_at(pugi::xml_node node, const char* name) {
    return number_in(node.attribute(name).value());
}

/// Adds the attribute if it is missing.
inline void set_text(pugi::xml_node node, const char* name, const std::string& value) {
    (node.attribute(name) ? node.attribute(name) : node.append_attribute(name)).set_value(value.c_str());
}

/// Leaves the spelling of a number alone if its value stays. 15 digits hide the noise of rounding.
inline void set_number(pugi::xml_node node, const char* name, double value) {
    if (number_at(node, name) != value) set_text(node, name, fmt::format("{:.15g}", value + 0.0));
}

}  // namespace pixweld::descriptions
