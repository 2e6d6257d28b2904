// Parses the numbers in sidecars and in GDAL's items as leniently as GDAL does, in any locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

namespace pixweld {

/// Removes blanks and a number from the front of `text`. Unset if no number is there.
inline std::optional<double> take_leading_number(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
    double number = 0;
    const auto [rest, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (problem != std::errc()) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
    return number;
}

/// Whatever follows the number, such as a unit, is ignored.
inline std::optional<double> leading_number(std::string_view text) { return take_leading_number(text); }

/// The numbers at the front of `text`, with blanks or commas between them.
inline std::vector<double> leading_numbers(std::string_view text) {
    std::vector<double> numbers;
    while (const std::optional number = take_leading_number(text)) {
        numbers.push_back(*number);
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
    }
    return numbers;
}

}  // namespace pixweld
