#include "codecs/text/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "core/text.hpp"

namespace pixweld::text {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Words that programs write in place of a number.
constexpr std::array<std::string_view, 9> placeholders = {"NA",   "N/A",  "null",  "NULL", "None",
                                                          "TRUE", "True", "FALSE", "False"};

bool is_blank(char symbol) { return symbol == ' ' || symbol == '\t'; }

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view unquoted(std::string_view cell) {
    cell = trimmed(cell);
    const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// Whether a non-empty cell looks like a word of a title, rather than a damaged number or a placeholder.
bool is_word(std::string_view cell) {
    if (std::ranges::count(placeholders, cell) > 0) return false;
    // A non-ASCII character may be a typographic minus sign rather than a letter.
    const bool is_non_ascii = static_cast<unsigned char>(cell[0]) >= 0x80;
    return is_non_ascii ? std::ranges::none_of(cell, is_digit) : is_letter(cell[0]);
}

/// Whether the # at `at` starts a spreadsheet's error value in any language: #DIV/0!, #NV, ####.
bool is_spreadsheet_error(std::string_view line, std::size_t at) {
    const std::size_t end = std::min(line.find_first_of(" \t,;", at), line.size());
    const std::string_view name = line.substr(at + 1, end - at - 1);
    if (line[at] != '#' || name.size() < 2 ||
        std::ranges::any_of(name, [](char symbol) { return symbol >= 'a' && symbol <= 'z'; }))
        return false;
    if (name.ends_with('!') || name.ends_with('?') || name.starts_with("N/") || name == "NV") return true;
    // Anything else could be a comment in capitals or a ruled line, unless it is a cell among others.
    const auto delimits = [&](std::size_t position) {
        return position < line.size() && has_substring(",;", line.substr(position, 1));
    };
    return delimits(end) || (end == line.size() && delimits(at - 1)) ||
           (end < line.size() && line[end] == '\t');
}

/// Whether the % at `at` ends a cell, as in the "5 %" of French and German spreadsheets.
bool is_percentage(std::string_view line, std::size_t at) {
    if (line[at] != '%' || at < 2 || line[at - 1] != ' ' || !is_digit(line[at - 2])) return false;
    return at + 1 < line.size() ? has_substring("\t;", line.substr(at + 1, 1))
                                : line.find_first_of("\t;") != npos;
}

/// Whether the line is a ruled line, such as the dashes under a heading.
bool is_ruled_line(std::string_view line) {
    return line.find_first_not_of("-=*_ \t") == npos &&
           (has_substring(line, "---") || has_substring(line, "===") || has_substring(line, "***"));
}

}  // namespace

std::string_view without_comment(std::string_view line) {
    if (!has_substring(line, "#") && !has_substring(line, "%")) return line;
    for (std::size_t at = line.find_first_of("#%"); at != npos; at = line.find_first_of("#%", at + 1)) {
        const bool starts_word = at == 0 || has_substring(" \t,;", line.substr(at - 1, 1));
        if (starts_word && !is_spreadsheet_error(line, at) && !is_percentage(line, at))
            return line.substr(0, at);
    }
    return line;
}

Separator separator_of(std::string_view line) {
    if (has_substring(line, ";")) return Separator::semicolons;
    std::vector<std::string_view> cells;
    split(line, Separator::commas, cells);
    const bool blanks_within =
        std::ranges::any_of(cells, [](std::string_view cell) { return std::ranges::any_of(cell, is_blank); });
    return has_substring(line, ",") && !blanks_within ? Separator::commas : Separator::blanks;
}

bool is_delimited(std::string_view line, Separator separator) {
    return separator != Separator::blanks || (has_substring(line, "\t") && !has_substring(line, " "));
}

std::size_t split(std::string_view line, Separator separator, std::vector<std::string_view>& cells) {
    cells.clear();
    const char delimiter = separator == Separator::blanks ? '\t' : static_cast<char>(separator);
    bool quoted = false;
    bool filled = false;  // Whether a cell has come since the last delimiter.
    for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
        const bool last = at == line.size();
        if (!last && line[at] == '"') quoted = !quoted;
        const bool delimits = last || (!quoted && line[at] == delimiter);
        if (!delimits && (quoted || line[at] != static_cast<char>(separator))) continue;

        if (at > start || (delimits && !filled)) cells.push_back(unquoted(line.substr(start, at - start)));
        filled = !delimits && (filled || at > start);
        start = at + 1;
    }
    const std::size_t all = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return all - cells.size();
}

template <class Number>
std::errc parse_number(std::string_view cell, Number& number) {
    if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
    const char* const end = cell.data() + cell.size();
    const auto [rest, problem] = std::from_chars(cell.data(), end, number);
    if (rest != end || cell.empty()) {
        // Fortran marks the exponent of a double with D.
        const auto at = static_cast<std::size_t>(rest - cell.data());
        if (const std::string_view next = cell.substr(at, 2); at > 0 && (next == "D+" || next == "D-"))
            return parse_number(std::string(cell).replace(at, 1, "e"), number);
        const std::size_t comma = cell.find(',');
        if (comma == npos || comma != cell.rfind(',') || comma + 1 == cell.size() ||
            !is_digit(cell[comma + 1]))
            return std::errc::invalid_argument;
        return parse_number(std::string(cell).replace(comma, 1, "."), number);
    }
    if (problem == std::errc::result_out_of_range) {
        double as_double = 0;
        const bool tiny = std::from_chars(cell.data(), end, as_double).ec == std::errc()
                              ? std::abs(as_double) < 1
                              : has_substring(cell, "e-") || has_substring(cell, "E-");
        number = cell.starts_with('-') ? -Number{0} : Number{0};
        return tiny ? std::errc() : problem;
    }
    return problem;
}

template std::errc parse_number(std::string_view, float&);
template std::errc parse_number(std::string_view, double&);

bool may_group_thousands(std::string_view cell, std::size_t at) {
    const std::size_t start = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
    return at > start && at <= start + 3 && cell[start] != '0' && cell.size() == at + 4 &&
           std::ranges::all_of(cell.substr(at + 1), is_digit);
}

bool is_title(std::string_view line, std::size_t width) {
    if (is_ruled_line(line)) return true;
    std::string spaced(line);
    std::ranges::replace_if(
        spaced, [](char symbol) { return symbol == ',' || symbol == ';' || symbol == '"'; }, ' ');
    std::vector<std::string_view> cells;
    split(spaced, Separator::blanks, cells);
    std::erase(cells, std::string_view());

    std::size_t numbers = 0;
    std::size_t words = 0;
    for (const std::string_view cell : cells) {
        if (float number = 0; parse_number(cell, number) != std::errc::invalid_argument) {
            ++numbers;
        } else if (is_word(cell)) {
            ++words;
        }
    }
    if (numbers > 0 && cells.size() == width) return false;
    return words > 0 && (words >= numbers || 2 * numbers < width);
}

}  // namespace pixweld::text
