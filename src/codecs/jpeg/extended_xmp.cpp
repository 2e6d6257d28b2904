#include "codecs/jpeg/extended_xmp.hpp"

#include <fmt/format.h>
#include <lcms2_plugin.h>

#include <algorithm>
#include <map>

#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/xmp.hpp"

namespace pixweld::jpeg {
namespace {

/// Each portion starts with the digest in hexadecimal, and then four bytes each for the extension's size and
/// the portion's offset.
constexpr std::size_t digest_size = 32, portion_header_size = digest_size + 8;
constexpr std::size_t max_main_size = max_segment_bytes - identifier::xmp.size();

/// Joins the portions that have this digest. Empty if they are incomplete.
std::string extension_of(std::string_view digest, const std::vector<std::string_view>& portions) {
    std::map<std::size_t, std::string_view> by_offset;
    std::size_t size = 0;
    for (const std::string_view portion : portions) {
        if (portion.size() < portion_header_size || portion.substr(0, digest_size) != digest) continue;
        size = photo::number_at(portion, digest_size, 4);
        by_offset.emplace(photo::number_at(portion, digest_size + 4, 4), portion.substr(portion_header_size));
    }
    std::string text;
    for (const auto& [offset, bytes] : by_offset) {
        if (offset != text.size()) return "";
        text += bytes;
    }
    return text.size() == size ? text : "";
}

/// Declares on `to` the namespaces that are in scope at `from`. Returns false if there are more than any real
/// packet has.
bool copy_namespaces(pugi::xml_node from, pugi::xml_node to) {
    constexpr int max_namespaces = 256;
    int count = 0;
    for (; !from.empty(); from = from.parent()) {
        for (const pugi::xml_attribute attribute : from.attributes()) {
            if (!std::string_view(attribute.name()).starts_with("xmlns")) continue;
            if (++count > max_namespaces) return false;
            if (to.attribute(attribute.name()).empty()) to.prepend_copy(attribute);
        }
    }
    return true;
}

/// The rdf:Description element that has `property`.
pugi::xml_node description_of(const xmp::Property& property) {
    return property.attribute ? property.element : property.element.parent();
}

/// Copies the rdf:Description elements of `text` into `list`. Returns false if it cannot be parsed.
bool add_descriptions(std::string_view text, pugi::xml_node list) {
    constexpr int max_descriptions = 64;
    const xmp::Packet packet(text);
    pugi::xml_node last;
    int count = 0;
    for (const xmp::Property& property : packet.properties()) {
        if (description_of(property) == last) continue;
        last = description_of(property);
        if (++count > max_descriptions || !copy_namespaces(last.parent(), list.append_copy(last)))
            return false;
    }
    return static_cast<bool>(packet);
}

std::string md5_of(std::string_view text) {
    cmsHANDLE state = cmsMD5alloc(nullptr);
    if (state == nullptr) throw std::bad_alloc();
    cmsMD5add(state, reinterpret_cast<const cmsUInt8Number*>(text.data()), text.size());
    cmsProfileID digest;
    cmsMD5finish(&digest, state);
    return fmt::format("{:02X}", fmt::join(digest.ID8, ""));
}

/// Moves the largest properties out of `packet` until it is shorter by `excess` bytes. Returns the extension.
std::string split_off(const xmp::Packet& packet, std::size_t excess) {
    constexpr std::size_t max_descriptions = 64;
    std::multimap<std::size_t, xmp::Property, std::greater<>> by_size;
    for (const xmp::Property& property : packet.properties()) {
        by_size.emplace(property.attribute ? property.name().size() + property.text().size()
                                           : xml_text(property.element).size(),
                        property);
    }
    pugi::xml_document extension;
    parse_xml(R"(<x:xmpmeta xmlns:x="adobe:ns:meta/">)"
              R"(<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/></x:xmpmeta>)",
              extension);
    std::map<pugi::xml_node, pugi::xml_node> descriptions;
    std::size_t saved = 0;
    for (auto& [size, property] : by_size) {
        if (saved >= excess) break;
        const pugi::xml_node from = description_of(property);
        pugi::xml_node& to = descriptions[from];
        if (to.empty()) {
            to = extension.document_element().first_child().append_child(from.name());
            if (descriptions.size() > max_descriptions || !copy_namespaces(from, to)) break;
            if (const xmp::Value about = xmp::Value{from}.field("about")) to.append_copy(about.attribute);
        }
        property.attribute ? void(to.append_copy(property.attribute))
                           : void(to.append_copy(property.element));
        property.remove();
        saved += size;
    }
    return xml_text(extension);
}

}  // namespace

std::string join_xmp(const std::vector<std::string_view>& packets,
                     const std::vector<std::string_view>& portions, Findings& findings) {
    // Readers ignore an extension that no packet names.
    if (packets.empty()) return "";
    if (packets.size() == 1 && portions.empty()) return std::string(packets.front());
    const xmp::Packet main(packets.front());
    if (main.properties().empty()) {
        if (packets.size() > 1 || !main) findings.drop("extended XMP", Cause::damaged);
        return std::string(packets.front());
    }
    const pugi::xml_node list = description_of(main.properties().front()).parent();
    for (const std::string_view packet : std::span(packets).subspan(1)) {
        if (!add_descriptions(packet, list)) findings.drop("second XMP packet", Cause::damaged);
    }
    for (xmp::Property property : main.properties()) {
        if (property.schema != "xmpNote" || property.name() != "HasExtendedXMP") continue;
        if (!add_descriptions(extension_of(property.text(), portions), list))
            findings.drop("extended XMP", Cause::damaged);
        property.remove();
        break;
    }
    return main.text();
}

std::string xmp_segments(const std::string& packet, Findings& findings) {
    const auto main_segment = [](const std::string& text) {
        return make_segment(app0_marker + 1, std::string(identifier::xmp) + text);
    };
    if (packet.size() <= max_main_size) return packet.empty() ? "" : main_segment(packet);
    const xmp::Packet main(packet);
    const std::string compact = main.text();
    if (main && compact.size() <= max_main_size) return main_segment(compact);

    std::string segments;
    if (!main.properties().empty()) {
        // Space for the HasExtendedXMP property, which is added below.
        constexpr std::size_t pointer_size = 256;
        pugi::xml_node description = description_of(main.properties().front());
        const std::string extension = split_off(main, compact.size() + pointer_size - max_main_size);
        const std::string digest = md5_of(extension);
        if (description.attribute("xmlns:xmpNote").empty())
            description.append_attribute("xmlns:xmpNote") = "http://ns.adobe.com/xmp/note/";
        description.append_attribute("xmpNote:HasExtendedXMP") = digest.c_str();

        constexpr std::size_t max_portion_size =
            max_segment_bytes - identifier::extended_xmp.size() - portion_header_size;
        for (std::size_t done = 0; done < extension.size(); done += max_portion_size) {
            segments += make_segment(app0_marker + 1, std::string(identifier::extended_xmp) + digest +
                                                          photo::big_endian(extension.size(), 4) +
                                                          photo::big_endian(done, 4) +
                                                          extension.substr(done, max_portion_size));
        }
    }
    if (const std::string rest = main.text(); main && rest.size() <= max_main_size)
        return main_segment(rest) + segments;
    findings.drop("XMP of that size", Cause::container);
    return "";
}

}  // namespace pixweld::jpeg
