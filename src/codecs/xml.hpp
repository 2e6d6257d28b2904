// Parses and prints the XML of XMP, OME and GDAL with pugixml. Comments and white space are preserved, so
// printing a document changes only what was edited.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace pixweld {

/// Returns false if `text` is not well formed. pugixml expands no entity that a document declares.
inline bool parse_xml(std::string_view text, pugi::xml_document& document) {
    return document.load_buffer(text.data(), text.size(), pugi::parse_full | pugi::parse_ws_pcdata);
}

/// The node and its children as XML in UTF-8.
inline std::string xml_text(const pugi::xml_node& node) {
    struct Collector : pugi::xml_writer {
        void write(const void* data, std::size_t size) override {
            text.append(static_cast<const char*>(data), size);
        }
        std::string text;
    } collector;
    node.print(collector, "", pugi::format_raw, pugi::encoding_utf8);
    return std::move(collector.text);
}

/// The name without its namespace prefix.
inline std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace pixweld
