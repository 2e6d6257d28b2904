// XML documents for XMP, OME and GDAL's metadata, read so that writing them changes only what was edited.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace pixweld {

/// Returns false if `text` is not well formed. pugixml expands no entity that a document declares.
inline bool parse_xml(std::string_view text, pugi::xml_document& document) {
    return document.load_buffer(text.data(), text.size(), pugi::parse_full | pugi::parse_ws_pcdata);
}

/// In UTF-8.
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

/// The name without its namespace's prefix.
inline std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace pixweld
