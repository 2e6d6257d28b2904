#include "batch/tags/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace pixweld {
namespace {

constexpr std::string_view xml_blanks = " \t\r\n";

/// Takes the first `size` characters off `rest`, or all.
std::string_view take_front(std::string_view& rest, std::size_t size) {
    const std::string_view front = rest.substr(0, size);
    rest.remove_prefix(front.size());
    return front;
}

std::string_view take_through(std::string_view& rest, std::string_view end) {
    const std::size_t at = rest.find(end);
    return take_front(rest, at == std::string_view::npos ? at : at + end.size());
}

void skip_xml_blanks(std::string_view& rest) { take_front(rest, rest.find_first_not_of(xml_blanks)); }

std::string_view take_xml_name(std::string_view& rest) {
    return take_front(rest, rest.find_first_of(" \t\r\n=/<>"));
}

/// Takes `<name key="value"`, and stops before the `>` or `/>`.
std::optional<XmlElement> take_opening(std::string_view& rest) {
    rest.remove_prefix(1);
    XmlElement element{std::string(take_xml_name(rest))};
    for (skip_xml_blanks(rest); !rest.starts_with('>') && !rest.starts_with("/>"); skip_xml_blanks(rest)) {
        const std::string_view key = take_xml_name(rest);
        skip_xml_blanks(rest);
        if (take_front(rest, 1) != "=") return std::nullopt;
        skip_xml_blanks(rest);
        const std::string_view quote = take_front(rest, 1);
        if ((quote != "\"" && quote != "'") || !mentions(rest, quote)) return std::nullopt;
        const std::string_view value = take_through(rest, quote);
        element.attributes.push_back({std::string(key), std::string(value.substr(0, value.size() - 1))});
    }
    return element;
}

}  // namespace

std::string markup_of(const XmlElement& element, std::string_view bracket) {
    std::string markup = "<" + element.name;
    for (const auto& [name, value] : element.attributes)
        markup += fmt::format(" {0}={1}{2}{1}", name, mentions(value, "\"") ? '\'' : '"', value);
    markup += bracket;
    return element.text ? fmt::format("{}{}</{}>", markup, *element.text, element.name) : markup;
}

std::string_view XmlElement::attribute(std::string_view key) const {
    const auto found = std::ranges::find(attributes, key, &XmlAttribute::name);
    return found == attributes.end() ? std::string_view() : found->value;
}

void XmlElement::edit_attributes(const std::function<bool(XmlAttribute&)>& edit) {
    std::vector<XmlAttribute> kept;
    for (XmlAttribute& each : attributes) {
        if (edit(each)) kept.push_back(std::move(each));
    }
    attributes = std::move(kept);
}

std::optional<std::string> edit_xml(std::string_view xml, const std::function<bool(XmlElement&)>& edit) {
    std::string result;
    for (result += take_front(xml, xml.find('<')); !xml.empty(); result += take_front(xml, xml.find('<'))) {
        if (xml.starts_with("</") || xml.starts_with("<?") || xml.starts_with("<!")) {
            result += take_through(xml, xml.starts_with("<!--")        ? "-->"
                                        : xml.starts_with("<![CDATA[") ? "]]>"
                                                                       : ">");
            continue;
        }
        const std::string_view start = xml;
        std::optional<XmlElement> element = take_opening(xml);
        if (!element) return std::nullopt;
        const std::string_view bracket = take_through(xml, ">");
        const std::string closing = fmt::format("</{}>", element->name);
        const std::string_view text = xml.substr(0, xml.find('<'));
        if (bracket == ">" && xml.substr(text.size()).starts_with(closing)) {
            element->text = text;
            xml.remove_prefix(text.size() + closing.size());
        }
        XmlElement edited = *element;
        if (edit(edited)) {
            result += edited == *element ? std::string(start.data(), xml.data()) : markup_of(edited, bracket);
        } else if (bracket == ">" && !element->text && !take_through(xml, closing).ends_with(closing)) {
            return std::nullopt;
        }
    }
    return result;
}

std::optional<double> number_in(std::string_view text) {
    const auto take_number = [&] {
        skip_xml_blanks(text);
        if (text.starts_with('+')) text.remove_prefix(1);
        double value = std::nan("");
        take_front(text,
                   static_cast<std::size_t>(
                       std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data()));
        skip_xml_blanks(text);
        return value;
    };
    double value = take_number();
    if (text.starts_with('/')) {
        text.remove_prefix(1);
        value /= take_number();
    }
    return text.empty() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace pixweld
