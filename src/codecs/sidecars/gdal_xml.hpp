// Helpers that read XML as GDAL does: in whatever encoding the bytes have, and with names in any letter case.
#pragma once

#include "codecs/xml.hpp"
#include "core/text.hpp"

namespace pixweld {

inline bool has_name(const pugi::xml_node& node, std::string_view name) {
    return node.type() == pugi::node_element && lower_case(node.name()) == lower_case(name);
}

/// Returns the root, or null if `text` is not well formed or its root is not called `name`. White space
/// between elements is dropped.
inline pugi::xml_node parse_gdal_xml(std::string_view text, std::string_view name,
                                     pugi::xml_document& document) {
    const bool is_whole = document.load_buffer(text.data(), text.size());
    return is_whole && has_name(document.document_element(), name) ? document.document_element()
                                                                   : pugi::xml_node();
}

/// The elements inside `node`, as text.
inline std::string inner_markup(const pugi::xml_node& node) {
    std::string markup;
    for (const pugi::xml_node& child : node.children()) {
        if (child.type() == pugi::node_element) markup += xml_text(child);
    }
    return markup;
}

inline bool append_markup(pugi::xml_node parent, std::string_view markup) {
    return parent.append_buffer(markup.data(), markup.size(), pugi::parse_default, pugi::encoding_utf8);
}

}  // namespace pixweld
