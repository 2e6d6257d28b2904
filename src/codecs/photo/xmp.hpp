// An editable view of an XMP packet as a list of properties, which are identified by namespace whatever
// prefixes the packet uses. Values and Properties point into their Packet, and must not outlive it.
#pragma once

#include <optional>
#include <vector>

#include "codecs/xml.hpp"

namespace pixweld::xmp {

/// A property, a field of a structure or an item of an array. XMP lets the first two be attributes or
/// elements.
struct Value {
    pugi::xml_node element;         ///< For an attribute, the element that has it.
    pugi::xml_attribute attribute;  ///< Empty for an element.

    explicit operator bool() const { return !element.empty(); }

    /// The name without its namespace prefix.
    std::string_view name() const;
    /// Changes the name and keeps the prefix.
    void rename(std::string_view name);

    std::string_view text() const;
    void set_text(const std::string& text);

    /// Empty if the structure has no such field.
    Value field(std::string_view name) const;
    /// The items of an array. Empty for any other value.
    std::vector<Value> items() const;

    void remove();
};

struct Property : Value {
    /// The customary prefix of its namespace, such as "tiff". Empty for a namespace that no rule knows.
    std::string_view schema;
};

class Packet {
public:
    explicit Packet(std::string_view text);

    /// False if the text is not well formed, or has too many properties.
    explicit operator bool() const { return is_valid_; }

    /// The top-level properties, without their fields, as they were when the text was parsed.
    const std::vector<Property>& properties() const { return properties_; }

    /// The packet with any edits, in UTF-8 and without padding.
    std::string text() const { return xml_text(document_); }

private:
    pugi::xml_document document_;
    std::vector<Property> properties_;
    bool is_valid_ = false;
};

/// The value of tiff:Orientation, from 1 to 8. It is 1 if the packet has none.
int orientation_in(std::string_view packet);

}  // namespace pixweld::xmp
