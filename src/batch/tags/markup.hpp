// Small changes to the XML of XMP, OME and GDAL, which leave the rest of its text exactly as it is.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

/// Values keep their entities.
struct XmlAttribute {
    std::string name;
    std::string value;

    bool operator==(const XmlAttribute&) const = default;
};

struct XmlElement {
    std::string name;
    std::vector<XmlAttribute> attributes;
    std::optional<std::string> text;  ///< If it has nothing else in it. Only then may it be renamed.

    /// Empty if there is none.
    std::string_view attribute(std::string_view key) const;

    /// `edit` may change each attribute, and returns false to remove it.
    void edit_attributes(const std::function<bool(XmlAttribute&)>& edit);

    bool operator==(const XmlElement&) const = default;
};

/// Its opening, which ends with `bracket`, and its end too if it has `text`.
std::string markup_of(const XmlElement& element, std::string_view bracket);

/// `edit` may change each element, and returns false to remove it with all that is in it. Unset if the text
/// is malformed.
std::optional<std::string> edit_xml(std::string_view xml, const std::function<bool(XmlElement&)>& edit);

/// A decimal number or a fraction, and nothing else.
std::optional<double> number_in(std::string_view text);

}  // namespace pixweld
