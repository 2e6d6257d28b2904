// Small helpers for ASCII text. Unlike <cctype>, they ignore the locale.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace pixweld {

inline bool has_substring(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline bool is_digit(char symbol) { return symbol >= '0' && symbol <= '9'; }

/// Whether `symbol` is an ASCII letter or an underscore.
inline bool is_letter(char symbol) {
    return (symbol >= 'a' && symbol <= 'z') || (symbol >= 'A' && symbol <= 'Z') || symbol == '_';
}

/// Parses all of `text` as one decimal number with no plus sign. Unset if it is none, or out of the type's
/// range.
template <class Number>
std::optional<Number> parse_exactly(std::string_view text) {
    Number number{};
    const char* const end = text.data() + text.size();
    const auto [rest, problem] = std::from_chars(text.data(), end, number);
    return problem == std::errc() && rest == end ? std::optional(number) : std::nullopt;
}

inline std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& symbol : result)
        symbol = symbol >= 'A' && symbol <= 'Z' ? static_cast<char>(symbol + ('a' - 'A')) : symbol;
    return result;
}

inline std::string upper_case(std::string_view text) {
    std::string result(text);
    for (char& symbol : result)
        symbol = symbol >= 'a' && symbol <= 'z' ? static_cast<char>(symbol - ('a' - 'A')) : symbol;
    return result;
}

}  // namespace pixweld
