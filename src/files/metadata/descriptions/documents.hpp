// Helpers for descriptions in XML: parsing that is safe on untrusted input, access to elements in any
// namespace, and numeric attributes.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <vector>

#include "codecs/xml.hpp"
#include "files/metadata/tags/text_numbers.hpp"

namespace pixweld::descriptions {

/// Parses `text` into `document`. Returns false if it is not well formed, or is nested so deeply that
/// removing an element, which is recursive, could overflow the stack.
inline bool parse_description(std::string_view text, pugi::xml_document& document) {
    struct DepthCheck : pugi::xml_tree_walker {
        bool for_each(pugi::xml_node& /*node*/) override { return depth() < 200; }
    } check;
    if (!parse_xml(text, document) || !document.traverse(check)) return false;
    // The document is always written as UTF-8, so its declaration must say so.
    pugi::xml_attribute encoding = document.first_child().attribute("encoding");
    if (document.first_child().type() == pugi::node_declaration) encoding.set_value("UTF-8");
    return true;
}

/// The children with this local name, in any namespace. The list is a copy, so they can be removed while
/// iterating.
inline std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> children;
    for (const pugi::xml_node child : parent) {
        if (local_name(child.name()) == name) children.push_back(child);
    }
    return children;
}

/// The first child with this local name, or a null node.
inline pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

inline void remove_node(pugi::xml_node node) { node.parent().remove_child(node); }

/// The qualified name for a new element `name` in the same namespace as `relative`.
inline std::string name_beside(pugi::xml_node relative, std::string_view name) {
    const std::string_view full = relative.name();
    return std::string(full.substr(0, full.size() - local_name(full).size())).append(name);
}

/// The number in the attribute `name`. Unset if that is missing or holds anything else.
inline std::optional<double> number_at(pugi::xml_node node, const char* name) {
    return number_in(node.attribute(name).value());
}

/// Sets an attribute, adding it if it is missing.
inline void set_text(pugi::xml_node node, const char* name, const std::string& value) {
    (node.attribute(name) ? node.attribute(name) : node.append_attribute(name)).set_value(value.c_str());
}

/// Sets a numeric attribute, keeping its text if the value is unchanged. Printing 15 digits hides rounding
/// noise. Here and throughout the metadata rules, adding 0.0 turns -0 into 0.
inline void set_number(pugi::xml_node node, const char* name, double value) {
    if (number_at(node, name) != value) set_text(node, name, fmt::format("{:.15g}", value + 0.0));
}

}  // namespace pixweld::descriptions
