#include "codecs/text/dialects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace pixweld::text {

std::string refusal_in_comment(std::string_view comment, bool after_rows) {
    if (comment.starts_with("%%MatrixMarket"))
        return "Matrix Market files are not supported: save the full matrix, one row a line";
    constexpr std::string_view advice = "save one matrix with save -ascii";
    if (comment.starts_with("# ndims: ") && comment.size() == 10)
        return fmt::format("Octave has saved this array as one column: {}, after double()", advice);
    if (!comment.starts_with("# type: ")) return "";
    const std::string_view type = comment.substr(8);
    if (!type.ends_with("matrix") && !type.ends_with("scalar") && !type.ends_with("range")) return "";
    if (after_rows) return fmt::format("a second variable starts here: {}", advice);
    for (const std::string_view packed : {"sparse ", "diagonal ", "permutation ", "range"}) {
        if (has_substring(type, packed))
            return fmt::format("Octave's type '{:.40}' is not stored as rows: {}, after full()", type,
                               advice);
    }
    return "";
}

std::string refusal_in_title(std::string_view title) {
    std::vector<std::string_view> words;
    split(title, Separator::blanks, words);
    std::erase(words, std::string_view());
    if (words.empty()) return "";
    const std::string key = lower_case(words.front());
    const bool has_value = words.size() <= 2 && std::ranges::any_of(title, is_digit);
    const bool is_esri = key == "ncols" || key == "xllcorner" || key == "xllcenter" || key == "nodata_value";
    const std::string_view grid = is_esri && has_value                     ? "ESRI"
                                  : key.starts_with("north:") && has_value ? "GRASS"
                                  : key == "dsaa" && words.size() == 1     ? "Surfer"
                                                                           : "";
    if (grid.empty()) return "";
    return fmt::format(
        "{} ASCII grids are not supported: gdal_translate FILE grid.tif makes a GeoTIFF with the same nodata "
        "and position",
        grid);
}

std::string_view advice_on(std::string_view cell) {
    if (const std::string name = upper_case(cell); name == "NA" || name == "N/A")
        return "; write nan for a missing value";
    if (std::ranges::none_of(cell, is_digit)) return "";
    if (cell.starts_with("\u2212")) return "; its minus sign is a typographic one";
    if (cell.starts_with('[')) return "; leave out the brackets, and give each row a line";
    if (cell.ends_with('i') || cell.ends_with('j') || cell.ends_with("j)"))
        return "; complex numbers are not supported";
    for (const std::string_view mark : {",", ".", "'", " ", "\u00a0", "\u202f", "\u2019"}) {
        const std::size_t at = cell.find(mark);
        if (at == 0 || at == std::string_view::npos || !is_digit(cell[at - 1])) continue;
        const std::string_view rest = cell.substr(at + mark.size());
        const auto digits = std::ranges::find_if_not(rest, is_digit) - rest.begin();
        if (digits == 3 && (rest.size() == 3 || rest[3] == '.' || rest[3] == ','))
            return "; save it without thousands separators";
    }
    return "";
}

bool count_from_zero(std::span<const std::string_view> cells) {
    for (std::size_t n = 0; n < cells.size(); ++n) {
        if (cells[n] != std::to_string(n)) return false;
    }
    return true;
}

bool starts_with_label(std::string_view heading, std::string_view row, Separator separator) {
    std::vector<std::string_view> names;
    std::vector<std::string_view> cells;
    split(heading, separator, names);
    split(row, separator, cells);
    if (names.empty() || cells.size() < 2 || cells[0].empty()) return false;
    // R quotes the labels and no numbers.
    const bool from_r = heading.starts_with('"') && row.starts_with('"') && std::ranges::count(row, '"') == 2;
    if (from_r && names.size() + 1 == cells.size()) return true;
    if (names.size() != cells.size()) return false;
    // pandas gives this name to an index that it has read as a column.
    if (names[0] == "Unnamed: 0") return true;
    // Two cells alone could also be an indented title above a row of two numbers.
    float number = 0;
    const bool is_named = parse_number(cells[0], number) == std::errc::invalid_argument;
    return names[0].empty() && std::ranges::count(names, "") == 1 &&
           (from_r || is_named || cells.size() > 2 || names[1] == "0" || cells[0] == "0");
}

std::string_view numbering_ambiguity(std::string_view first, std::string_view second, Separator separator) {
    std::vector<std::string_view> top;
    std::vector<std::string_view> below;
    split(first, separator, top);
    split(second, separator, below);
    if (top.empty() || top[0] != "0" || below.empty()) return "";
    // pandas writes every float with decimals, and the numbers of its columns and rows without.
    const auto are_floats = [](std::span<const std::string_view> cells) {
        return std::ranges::all_of(
            cells, [](std::string_view cell) { return cell.find_first_of(".,") != std::string_view::npos; });
    };
    if (count_from_zero(top) && (is_delimited(first, separator) || are_floats(below))) {
        return "the first row is ambiguous: it counts from 0, as pandas heads its columns. Save with "
               "header=False, "
               "index=False; if the row is data, write its first number as +0";
    }
    if (top.size() > 1 && below[0] == "1" && are_floats(std::span(top).subspan(1)) &&
        are_floats(std::span(below).subspan(1))) {
        return "the first column is ambiguous: it counts from 0, as the index of pandas does. Save with "
               "header=False, "
               "index=False; if the column is data, write its first number as +0";
    }
    return "";
}

std::string_view spaced_thousands(std::string_view line) {
    if (!has_substring(line, "\t") || !has_substring(line, " ")) return {};
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
        end = std::min(line.find('\t', start), line.size());
        const std::string_view cell = line.substr(start, end - start);
        const std::size_t sign = cell.starts_with('-') ? 1 : 0;
        const std::size_t space = cell.find_first_not_of("0123456789", sign);
        if (space == sign || space > sign + 3 || space == std::string_view::npos || cell[space] != ' ')
            continue;
        if (std::min(cell.find_first_not_of("0123456789", space + 1), cell.size()) == space + 4) return cell;
    }
    return {};
}

}  // namespace pixweld::text
