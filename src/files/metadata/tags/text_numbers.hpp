// Parses numbers that metadata stores as text.
#pragma once

#include <cmath>

#include "core/text.hpp"

namespace pixweld {

/// Parses a finite decimal number or a fraction such as "1/3". Surrounding white space and a plus sign are
/// allowed. Unset for any other text.
inline std::optional<double> number_in(std::string_view text) {
    const auto decimal = [](std::string_view part) {
        constexpr std::string_view blanks = " \t\r\n";
        part = part.substr(0, part.find_last_not_of(blanks) + 1);
        part.remove_prefix(part.empty() ? 0 : part.find_first_not_of(blanks));
        return parse_exactly<double>(part.substr(part.starts_with('+') ? 1 : 0)).value_or(std::nan(""));
    };
    const std::size_t slash = text.find('/');
    const double value = decimal(text.substr(0, slash)) /
                         (slash == std::string_view::npos ? 1 : decimal(text.substr(slash + 1)));
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace pixweld
